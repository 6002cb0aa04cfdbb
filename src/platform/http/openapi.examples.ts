import type {
  OperationObject,
  ReferenceObject,
  ResponseObject,
  SchemaObject,
} from '@nestjs/swagger';

type Schema = SchemaObject | ReferenceObject;
type Schemas = Record<string, Schema>;

const INSTANT = '2027-03-01T12:00:00.000Z';

/** A schema's own example, or else one put together from those of its parts. */
function exampleOf(schema: Schema, schemas: Schemas): unknown {
  if ('$ref' in schema) return exampleOf(schemas[schema.$ref.split('/').at(-1)!]!, schemas);
  if (schema.example !== undefined) return schema.example;
  const [variant] = schema.allOf ?? schema.oneOf ?? schema.anyOf ?? [];
  if (variant) return exampleOf(variant, schemas);
  if (schema.items) return [exampleOf(schema.items, schemas)];
  if (schema.properties) {
    const parts = Object.entries(schema.properties);
    return Object.fromEntries(parts.map(([name, part]) => [name, exampleOf(part, schemas)]));
  }
  if (schema.default !== undefined) return schema.default;
  if (schema.enum) return schema.enum[0];
  if (schema.format === 'date-time') return INSTANT;
  if (schema.type === 'boolean') return false;
  return schema.type?.includes('null') ? null : undefined;
}

/** Gives the request body and each success body a whole example. */
export function addExamples({ requestBody, responses }: OperationObject, schemas: Schemas): void {
  for (const body of [requestBody, ...Object.values(responses)]) {
    for (const media of Object.values((body as ResponseObject | undefined)?.content ?? {})) {
      if (media.schema) media.example ??= exampleOf(media.schema, schemas);
    }
  }
}

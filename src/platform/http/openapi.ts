import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { createRequire } from 'node:module';
import { addExamples } from './openapi.examples.js';
import {
  PROBLEM_SCHEMA,
  PROBLEM_TABLE,
  problemResponses,
  type Operation,
} from './openapi.problems.js';

const { version } = createRequire(import.meta.url)('../../../package.json') as { version: string };

const DESCRIPTION = `A flash-sale backend that sells exactly the stock.

Times are ISO 8601 with an offset, and money is an integer in minor units. Lists take \`limit\` and
\`cursor\`. Errors are RFC 9457 problem details; branch on their \`code\`:

${PROBLEM_TABLE}`;

function createDocument(app: INestApplication): OpenAPIObject {
  const base = new DocumentBuilder()
    .setTitle('Seckill')
    .setVersion(version)
    .setDescription(DESCRIPTION)
    .addBearerAuth({ type: 'http', bearerFormat: 'token', description: 'The `ADMIN_TOKEN`.' })
    .addCookieAuth('connect.sid', { type: 'apiKey', description: 'Set by logging in.' })
    .build();
  const document = SwaggerModule.createDocument(app, base);
  const schemas = { ...document.components?.schemas, Problem: PROBLEM_SCHEMA };
  document.components = { ...document.components, schemas };
  for (const [path, item] of Object.entries(document.paths)) {
    for (const [method, operation] of Object.entries(item as Record<string, Operation>)) {
      addExamples(operation, schemas);
      Object.assign(operation.responses, problemResponses(method, path, operation));
      delete operation['x-problems'];
    }
  }
  return document;
}

/** Serves /openapi.json, and Swagger UI at /docs. The document is built when first asked for. */
export function serveOpenApi(app: INestApplication): void {
  SwaggerModule.setup('docs', app, () => createDocument(app), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Seckill API',
    // The default sends the document's address to a public validator.
    swaggerOptions: { validatorUrl: null },
  });
}

import { getMetadataArgsStorage } from 'typeorm';

/**
 * An entity's columns, for SQL written by hand. A batch has hundreds of rows, and TypeORM's query
 * builder and hydration would cost more for each than the rest of a purchase.
 */
export function columnsOf<Row>(entity: new () => Row): { name: string; property: keyof Row }[] {
  return getMetadataArgsStorage()
    .filterColumns(entity)
    .map(({ propertyName, options }) => ({
      name: options.name ?? propertyName,
      property: propertyName as keyof Row,
    }));
}

/** A select list that gives rows the entity's property names. */
export const selectList = <Row>(entity: new () => Row): string =>
  columnsOf(entity)
    .map(({ name, property }) => `${name} AS \`${String(property)}\``)
    .join(', ');

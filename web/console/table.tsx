import type { ComponentChildren } from 'preact';

interface Props<Row> {
  rows: Row[] | undefined;
  keyOf: (row: Row) => string | number;
  columns: [heading: string, cell: (row: Row) => ComponentChildren][];
}

export function Table<Row>({ rows, keyOf, columns }: Props<Row>) {
  if (!rows?.length) return null;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>{columns.map(([heading]) => (heading ? <th scope="col">{heading}</th> : <td />))}</tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(([, cell]) => (
                <td>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

import mysql from 'mysql2';

/** What SQL written by hand runs on: a TypeORM EntityManager, or a Pipeline. */
export interface Sql {
  query<Rows = unknown>(sql: string, values?: unknown[]): Promise<Rows>;
}

/**
 * A transaction in as few round trips as can be. On a busy replica each one costs a turn of the
 * event loop, with rows locked. Reads that are started together travel together. Writes resolve at
 * once, without a result, and travel with the next read or the commit, which fails if they do.
 */
export class Pipeline implements Sql {
  private statements = ['START TRANSACTION'];
  private sending: Promise<unknown[]> | undefined;

  private constructor(private readonly db: Sql) {}

  static async run<T>(db: Sql, work: (tx: Sql) => Promise<T>): Promise<T> {
    const pipeline = new Pipeline(db);
    try {
      const result = await work(pipeline);
      // MySQL stops at the first statement that fails, so the commit cannot follow one.
      pipeline.statements.push('COMMIT');
      await pipeline.send();
      return result;
    } catch (error) {
      await db.query('ROLLBACK').catch(() => {});
      throw error;
    }
  }

  async query<Rows>(sql: string, values: unknown[] = []): Promise<Rows> {
    const index = this.statements.push(mysql.format(sql, values as mysql.SqlValue[])) - 1;
    if (!sql.startsWith('SELECT')) return undefined as Rows;
    this.sending ??= Promise.resolve().then(() => this.send());
    return (await this.sending)[index] as Rows;
  }

  private async send(): Promise<unknown[]> {
    const statements = this.statements.splice(0);
    this.sending = undefined;
    const results = await this.db.query<unknown[]>(statements.join(';\n'));
    return statements.length === 1 ? [results] : results;
  }
}

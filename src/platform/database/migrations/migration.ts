import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Statements that run on MySQL and MariaDB alike, each safe to run again after a crash. */
export abstract class SqlMigration implements MigrationInterface {
  abstract readonly name: string;
  protected abstract readonly statements: string[];

  async up(runner: QueryRunner): Promise<void> {
    for (const sql of this.statements) await runner.query(sql);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only run forward. Restore a backup instead.'));
  }
}

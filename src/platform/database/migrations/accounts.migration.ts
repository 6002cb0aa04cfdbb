import { SqlMigration } from './migration.js';

export class Accounts extends SqlMigration {
  readonly name = 'Accounts1798848000001';
  protected readonly statements = [
    // Identifiers are bytes: text collations merge values that differ.
    `CREATE TABLE IF NOT EXISTS sec_user (
      id INT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
      username VARCHAR(255) NOT NULL,
      username_key VARBINARY(1024) NULL UNIQUE,
      sub VARBINARY(1024) NULL UNIQUE,
      password_hash VARCHAR(255) NULL,
      blocked BOOLEAN NOT NULL DEFAULT FALSE,
      create_at BIGINT NOT NULL
    ) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4`,
  ];
}

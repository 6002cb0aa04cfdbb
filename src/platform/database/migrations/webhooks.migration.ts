import { SqlMigration } from './migration.js';

const NOW = '(CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED))';

export class Webhooks extends SqlMigration {
  readonly name = 'Webhooks1798848000003';
  protected readonly statements = [
    `CREATE TABLE IF NOT EXISTS sec_event (
      id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
      webhook_id VARCHAR(40) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
      type VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
      data TEXT NOT NULL,
      status ENUM('pending', 'failed') NOT NULL DEFAULT 'pending',
      attempts INT NOT NULL DEFAULT 0,
      last_error VARCHAR(255) NULL,
      created_at_ms BIGINT NOT NULL DEFAULT ${NOW},
      due_at_ms BIGINT NULL DEFAULT ${NOW},
      KEY due (due_at_ms),
      KEY of_status (status)
    ) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4`,
  ];
}

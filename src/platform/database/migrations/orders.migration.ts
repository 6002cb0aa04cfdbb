import { randomBytes } from 'node:crypto';
import { SqlMigration } from './migration.js';

const CODE = 'CHARACTER SET ascii COLLATE ascii_bin';
const TABLE = 'ENGINE = InnoDB DEFAULT CHARSET = utf8mb4';

export class Orders extends SqlMigration {
  readonly name = 'Orders1798848000002';
  protected readonly statements = [
    `CREATE TABLE IF NOT EXISTS sec_goods (
      id INT NOT NULL AUTO_INCREMENT PRIMARY KEY,
      title VARCHAR(255) NOT NULL,
      sku VARCHAR(128) NULL,
      stock INT NOT NULL,
      stock_avail INT NOT NULL,
      held INT NOT NULL DEFAULT 0,
      last_rank BIGINT NOT NULL DEFAULT 0,
      starts_at_ms BIGINT NULL,
      ends_at_ms BIGINT NULL,
      paused BOOLEAN NOT NULL DEFAULT FALSE,
      per_user_limit INT NULL,
      payment_window_seconds INT NULL,
      unit_price BIGINT NULL,
      currency CHAR(3) ${CODE} NULL,
      version BIGINT NOT NULL DEFAULT 0,
      epoch VARCHAR(32) ${CODE} NOT NULL DEFAULT '',
      finished BOOLEAN NOT NULL DEFAULT FALSE,
      KEY unfinished (finished),
      CONSTRAINT sec_goods_not_oversold CHECK (stock_avail >= 0)
    ) ${TABLE}`,
    `CREATE TABLE IF NOT EXISTS sec_order (
      id BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
      sn VARCHAR(32) ${CODE} NOT NULL,
      goods_id INT NOT NULL,
      user_id INT UNSIGNED NOT NULL,
      num INT NOT NULL,
      status VARCHAR(16) ${CODE} NOT NULL,
      rejection_code VARCHAR(32) ${CODE} NULL,
      sale_rank BIGINT NULL,
      sku VARCHAR(128) NULL,
      unit_price BIGINT NULL,
      currency CHAR(3) ${CODE} NULL,
      reserved_at_ms BIGINT NOT NULL DEFAULT 0,
      create_at BIGINT NOT NULL,
      create_ms SMALLINT NOT NULL DEFAULT 0,
      pay_by_ms BIGINT NULL,
      paid_at_ms BIGINT NULL,
      version INT NOT NULL DEFAULT 1,
      UNIQUE KEY sn (sn),
      KEY of_user (user_id, id, goods_id, status),
      KEY of_goods (goods_id, status, id, num),
      KEY of_status (status)
    ) ${TABLE}`,
    // The deadlines of unpaid orders, apart, so that other orders pay for no index on them.
    `CREATE TABLE IF NOT EXISTS sec_hold (
      pay_by_ms BIGINT NOT NULL,
      sn VARCHAR(32) ${CODE} NOT NULL,
      PRIMARY KEY (pay_by_ms, sn)
    ) ${TABLE}`,
    // Each buyer's live units of an item with a limit, so that checking it never counts orders.
    `CREATE TABLE IF NOT EXISTS sec_buyer (
      goods_id INT NOT NULL,
      user_id INT UNSIGNED NOT NULL,
      units INT NOT NULL,
      PRIMARY KEY (goods_id, user_id)
    ) ${TABLE}`,
    `CREATE TABLE IF NOT EXISTS sec_payment (
      sn VARCHAR(32) ${CODE} NOT NULL,
      payment_id VARBINARY(1020) NOT NULL,
      accepted BOOLEAN NOT NULL,
      received_at_ms BIGINT NOT NULL,
      PRIMARY KEY (sn, payment_id)
    ) ${TABLE}`,
    `CREATE TABLE IF NOT EXISTS sec_stock_change (
      goods_id INT NOT NULL,
      idempotency_key VARBINARY(512) NOT NULL,
      delta INT NOT NULL,
      PRIMARY KEY (goods_id, idempotency_key)
    ) ${TABLE}`,
    `CREATE TABLE IF NOT EXISTS sec_secret (
      name VARCHAR(32) ${CODE} NOT NULL PRIMARY KEY,
      value VARCHAR(64) ${CODE} NOT NULL
    ) ${TABLE}`,
    // Order numbers derive from this. It lives beside the orders because it must last as long.
    `INSERT IGNORE INTO sec_secret VALUES ('sn', '${randomBytes(16).toString('hex')}')`,
  ];
}

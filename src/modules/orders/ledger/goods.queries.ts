import type { Sql } from '../../../platform/database/pipeline.js';
import { selectList } from './columns.js';
import { Goods } from './goods.entity.js';

/** A goods row, with MySQL's clock when it was read. */
export type GoodsRow = Goods & { nowMs: number };

export const MAX_GOODS_ID = 2 ** 31 - 1;

// Unlike NOW(), which is the statement's start, this is after any wait for the row's lock.
const READ_AT_MS = 'CAST(UNIX_TIMESTAMP(SYSDATE(3)) * 1000 AS SIGNED)';
const SELECT = `SELECT ${selectList(Goods)}, ${READ_AT_MS} AS nowMs FROM sec_goods`;

async function select(db: Sql, rest: string, values: unknown[]): Promise<GoodsRow[]> {
  const rows = await db.query<GoodsRow[]>(`${SELECT} ${rest}`, values);
  for (const row of rows) {
    // MySQL's booleans arrive as numbers.
    row.paused = Boolean(row.paused as unknown);
    row.finished = Boolean(row.finished as unknown);
  }
  return rows;
}

/**
 * Every change to an item or its orders happens under its row's lock. Rows are locked in the order
 * of their ids, so transactions that span items cannot deadlock.
 */
export async function readGoods(
  db: Sql,
  ids: number[],
  lock: '' | 'FOR UPDATE' | 'FOR UPDATE SKIP LOCKED' = '',
): Promise<Map<number, GoodsRow>> {
  const rest = `FORCE INDEX (PRIMARY) WHERE id IN (?) ORDER BY id ${lock}`;
  return new Map((await select(db, rest, [[...new Set(ids)]])).map((row) => [row.id, row]));
}

export async function lockGoods(tx: Sql, id: number): Promise<GoodsRow | undefined> {
  return (await readGoods(tx, [id], 'FOR UPDATE')).get(id);
}

export const newestGoods = (db: Sql, beforeId: number, limit: number) =>
  select(db, 'WHERE id < ? ORDER BY id DESC LIMIT ?', [beforeId, limit]);

export const goodsAfter = (db: Sql, afterId: number, limit: number, which: 'all' | 'unfinished') =>
  select(db, `WHERE ${which === 'all' ? '' : 'finished = FALSE AND'} id > ? ORDER BY id LIMIT ?`, [
    afterId,
    limit,
  ]);

/** SQL for a number that depends on which of these items `column` names. */
export const byId = (column: string, rows: Goods[], valueOf: (row: Goods) => number): string =>
  `ELT(FIELD(${column}, ${rows.map(({ id }) => id).join()}), ${rows.map(valueOf).join()}) + 0`;

/** Stores the counters of locked rows in one statement. */
export async function saveCounters(tx: Sql, rows: Goods[]): Promise<void> {
  if (rows.length === 0) return;
  const ids = rows.map(({ id }) => id).join();
  const each = (counter: 'stockAvail' | 'held' | 'lastRank' | 'version'): string =>
    byId('id', rows, (row) => row[counter]);
  await tx.query(
    `UPDATE sec_goods FORCE INDEX (PRIMARY) SET stock_avail = ${each('stockAvail')},
       held = ${each('held')}, last_rank = ${each('lastRank')}, version = ${each('version')}
     WHERE id IN (${ids})`,
  );
}

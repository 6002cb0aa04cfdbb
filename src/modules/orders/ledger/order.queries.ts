import type { Sql } from '../../../platform/database/pipeline.js';
import { groupBy } from '../../../platform/collections.js';
import { NOW_MS } from '../../../platform/database/database.js';
import { columnsOf, selectList } from './columns.js';
import { LIVE, Order } from './order.entity.js';

export const SELECT_ORDERS = `SELECT ${selectList(Order)} FROM sec_order`;

const INSERTED = columnsOf(Order).filter(({ name }) => name !== 'id');
const INSERT = `INSERT INTO sec_order (${INSERTED.map(({ name }) => name).join()}) VALUES ?`;

export async function readOrders(db: Sql, sns: string[]): Promise<Map<string, Order>> {
  if (sns.length === 0) return new Map();
  const sql = `${SELECT_ORDERS} FORCE INDEX (sn) WHERE sn IN (?)`;
  return new Map((await db.query<Order[]>(sql, [sns])).map((order) => [order.sn, order]));
}

export async function insertOrders(tx: Sql, orders: Order[]): Promise<void> {
  if (orders.length === 0) return;
  await tx.query(INSERT, [orders.map((order) => INSERTED.map(({ property }) => order[property]))]);
  const holds = orders.filter(({ status }) => status === 'pending_payment');
  if (holds.length === 0) return;
  await tx.query('INSERT INTO sec_hold VALUES ?', [holds.map(({ payByMs, sn }) => [payByMs, sn])]);
}

/** Stores the new state of existing orders, none of which awaits payment any longer. */
export async function updateOrders(tx: Sql, orders: Order[]): Promise<void> {
  const states = groupBy(orders, ({ status, paidAtMs, version }) =>
    [status, paidAtMs, version].join(),
  );
  for (const group of states.values()) {
    const { status, paidAtMs, version } = group[0]!;
    await tx.query(
      `UPDATE sec_order FORCE INDEX (PRIMARY) SET status = ?, paid_at_ms = ?, version = ?
       WHERE id IN (?)`,
      [status, paidAtMs, version, group.map(({ id }) => id)],
    );
  }
  const heldIds = orders.filter(({ payByMs }) => payByMs !== null).map(({ id }) => id);
  if (heldIds.length === 0) return;
  await tx.query(
    `DELETE h FROM sec_order o FORCE INDEX (PRIMARY) STRAIGHT_JOIN sec_hold h
       ON h.pay_by_ms = o.pay_by_ms AND h.sn = o.sn
     WHERE o.id IN (?)`,
    [heldIds],
  );
}

/** The sns of unpaid orders whose time is up, longest overdue first. */
export async function overdueHolds(db: Sql, limit: number): Promise<string[]> {
  const sql = `SELECT sn FROM sec_hold WHERE pay_by_ms <= ${NOW_MS} ORDER BY pay_by_ms LIMIT ?`;
  return (await db.query<{ sn: string }[]>(sql, [limit])).map(({ sn }) => sn);
}

export async function countLiveUnits(db: Sql, goodsId: number): Promise<number> {
  const [row] = await db.query<{ units: string | null }[]>(
    `SELECT SUM(num) AS units FROM sec_order FORCE INDEX (of_goods)
     WHERE goods_id = ? AND status IN (?)`,
    [goodsId, LIVE],
  );
  return Number(row?.units);
}

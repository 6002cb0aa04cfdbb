import type { Sql } from '../../../platform/database/pipeline.js';
import { groupBy } from '../../../platform/collections.js';
import type { Goods } from './goods.entity.js';
import { byId } from './goods.queries.js';
import { LIVE, type Order } from './order.entity.js';

interface Buyer {
  goodsId: number;
  userId: number;
}

const PAGE_SIZE = 5_000;

export const buyerKey = ({ goodsId, userId }: Buyer): string => `${goodsId}:${userId}`;

/** Each buyer's units in live orders, by `buyerKey`. */
export async function readUnits(db: Sql, buyers: Buyer[]): Promise<Map<string, number>> {
  if (buyers.length === 0) return new Map();
  const items = [...groupBy(buyers, ({ goodsId }) => goodsId)];
  const rows = await db.query<(Buyer & { units: number })[]>(
    `SELECT goods_id AS goodsId, user_id AS userId, units FROM sec_buyer
     WHERE ${items.map(() => '(goods_id = ? AND user_id IN (?))').join(' OR ')}`,
    items.flatMap(([goodsId, group]) => [goodsId, group.map(({ userId }) => userId)]),
  );
  return new Map(rows.map((row) => [buyerKey(row), row.units]));
}

/** Counts are kept only for items with a limit, so that other sales do not pay for them. */
export const underLimit = <One extends Buyer>(goods: Map<number, Goods>, buyers: One[]): One[] =>
  buyers.filter(({ goodsId }) => goods.get(goodsId)?.perUserLimit);

async function upsert(tx: Sql, orders: Order[], sign: 1 | -1, newUnits: string): Promise<void> {
  if (orders.length === 0) return;
  await tx.query(`INSERT INTO sec_buyer VALUES ? ON DUPLICATE KEY UPDATE units = ${newUnits}`, [
    orders.map(({ goodsId, userId, quantity }) => [goodsId, userId, sign * quantity]),
  ]);
}

const TOTAL = 'units + VALUES(units)';

/** Fails if it would take a buyer who already has units past the limit: `units` cannot be NULL. */
export function addUnits(tx: Sql, goods: Map<number, Goods>, orders: Order[]): Promise<void> {
  const limit = byId('goods_id', [...goods.values()], (item) => item.perUserLimit ?? 0);
  return upsert(tx, underLimit(goods, orders), 1, `IF(${TOTAL} <= ${limit}, ${TOTAL}, NULL)`);
}

export const releaseUnits = (tx: Sql, goods: Map<number, Goods>, orders: Order[]): Promise<void> =>
  upsert(tx, underLimit(goods, orders), -1, TOTAL);

/** Counts from the orders, for an item that is given a limit. */
export async function recountUnits(tx: Sql, goodsId: number): Promise<void> {
  await tx.query('DELETE FROM sec_buyer WHERE goods_id = ?', [goodsId]);
  await tx.query(
    `INSERT INTO sec_buyer SELECT goods_id, user_id, SUM(num) FROM sec_order FORCE INDEX (of_goods)
     WHERE goods_id = ? AND status IN (?) GROUP BY goods_id, user_id ORDER BY user_id`,
    [goodsId, LIVE],
  );
}

/** An item's buyers, as pages of user id and units. */
export async function* pageBuyers(db: Sql, goodsId: number): AsyncGenerator<[number, number][]> {
  for (let afterId = 0; ;) {
    const rows = await db.query<{ userId: number; units: number }[]>(
      `SELECT user_id AS userId, units FROM sec_buyer
       WHERE goods_id = ? AND user_id > ? AND units > 0 ORDER BY user_id LIMIT ?`,
      [goodsId, afterId, PAGE_SIZE],
    );
    if (rows.length > 0) yield rows.map(({ userId, units }) => [userId, units]);
    if (rows.length < PAGE_SIZE) return;
    afterId = rows.at(-1)!.userId;
  }
}

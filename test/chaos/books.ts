import type { Cluster } from '../support/index.js';
import type { Books, ItemRow, Shelved } from './evidence.js';

const LIVE = "status IN ('pending_payment', 'confirmed')";

/** One statement, and so one committed state. */
export function readItems(cluster: Cluster, ids: number[]): Promise<ItemRow[]> {
  return cluster.sql(
    `SELECT id, stock, stock_avail AS \`left\`, COALESCE(SUM(units), 0) AS ordered,
       COALESCE(MAX(units), 0) AS mostPerUser
     FROM sec_goods LEFT JOIN (
       SELECT goods_id, SUM(num) AS units FROM sec_order WHERE goods_id IN (?) AND ${LIVE}
       GROUP BY goods_id, user_id) AS buyers ON goods_id = id
     WHERE id IN (?) GROUP BY id, stock, stock_avail ORDER BY id`,
    [ids, ids],
  );
}

export async function readShelves(cluster: Cluster, ids: number[]): Promise<Shelved[]> {
  const withTokens = async (item: ItemRow) => ({
    ...item,
    tokens: await cluster.redis.client().llen(`goods_avail_${item.id}`),
  });
  return Promise.all((await readItems(cluster, ids)).map(withTokens));
}

export async function readBooks(cluster: Cluster, ids: number[]): Promise<Books> {
  const [items, orders, payments] = await Promise.all([
    readShelves(cluster, ids),
    cluster.sql(
      `SELECT sn, goods_id AS goodsId, user_id AS userId, num AS quantity, status,
         reserved_at_ms AS reservedAt FROM sec_order WHERE goods_id IN (?)`,
      [ids],
    ),
    cluster.sql(
      `SELECT sn, CAST(payment_id AS CHAR) AS paymentId, accepted
       FROM sec_payment JOIN sec_order USING (sn) WHERE goods_id IN (?)`,
      [ids],
    ),
  ]);
  return { items, orders, payments };
}

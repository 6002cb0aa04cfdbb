import type { Client, Cluster } from '../../test/support/index.js';
import { addHolds, fill, seeding, seedSale } from '../support/seed.js';

export interface History {
  orders: number;
  /** The item that has all the orders. */
  goodsId: number;
  /** A buyer who made one order in a hundred. */
  regular: Client;
}

/** For each 1,000 orders: 100 users, 100 failed webhooks and 10 finished sales. */
export async function seedHistory(cluster: Cluster, orders: number): Promise<History> {
  const regular = await cluster.buyer();
  const users = orders / 10;
  const goodsId = await seeding(cluster, async (db) => {
    await fill(
      db,
      'sec_user (username, sub, create_at)',
      "CONCAT('user-', n), CONCAT('user-', n), 0",
      users,
    );
    await fill(
      db,
      'sec_goods (title, stock, stock_avail, ends_at_ms, finished)',
      "CONCAT('Past sale ', n), 10, 10, 1, TRUE",
      orders / 100,
    );
    await fill(
      db,
      'sec_event (webhook_id, type, data, status, attempts, last_error, due_at_ms)',
      `CONCAT('evt_', n), 'order.confirmed', JSON_OBJECT('order', JSON_OBJECT('sku', REPEAT('x', 400))),
       'failed', 12, 'HTTP 502', NULL`,
      orders / 10,
    );
    const id = await seedSale(db, {
      orders,
      userId: `IF(n % 100 = 0, ${regular.id}, ${regular.id} + 1 + n % ${users})`,
      // Primes, so that the regular has orders of each status too.
      status: `CASE WHEN n % 997 = 0 THEN 'cancelled' WHEN n % 53 = 0 THEN 'pending_payment'
        WHEN n % 11 = 0 THEN 'expired' ELSE 'confirmed' END`,
    });
    await addHolds(db, id);
    return id;
  });
  return { orders, goodsId, regular };
}

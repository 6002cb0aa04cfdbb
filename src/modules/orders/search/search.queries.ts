import type { EntityManager } from 'typeorm';
import { toPage, type Page } from '../../../platform/http/paging.js';
import { STATUSES, type Order, type Status } from '../ledger/order.entity.js';
import { SELECT_ORDERS } from '../ledger/order.queries.js';

export interface OrderFilter {
  goodsId?: number | undefined;
  userId?: number | undefined;
  status?: Status | undefined;
}

export interface OrderQuery extends OrderFilter {
  limit: number;
  cursor?: number | undefined;
}

/** The index that holds the matching rows in id order. The optimizer often prefers a full scan. */
function indexFor({ goodsId, userId, status }: OrderFilter): string {
  if (userId !== undefined) return 'of_user';
  if (goodsId !== undefined) return 'of_goods';
  return status === undefined ? 'PRIMARY' : 'of_status';
}

/** A page of orders, newest first, at a cost that does not depend on where the page is. */
export async function searchOrders(db: EntityManager, query: OrderQuery): Promise<Page<Order>> {
  const index = indexFor(query);
  // An item's orders are indexed by status, so each status gives its own newest.
  const statuses = index === 'of_goods' && !query.status ? STATUSES : [query.status];
  const values: unknown[] = [];
  const parts = statuses.map((status) => {
    const tests = Object.entries({
      'goods_id = ?': query.goodsId,
      'user_id = ?': query.userId,
      'status = ?': status,
      'id < ?': query.cursor ?? Number.MAX_SAFE_INTEGER,
    }).filter(([, value]) => value !== undefined);
    values.push(...tests.map(([, value]) => value), query.limit + 1);
    return `(SELECT id FROM sec_order FORCE INDEX (${index})
      WHERE ${tests.map(([sql]) => sql).join(' AND ')} ORDER BY id DESC LIMIT ?)`;
  });
  const rows = await db.query<Required<Order>[]>(
    `${SELECT_ORDERS} JOIN (
       SELECT id AS found FROM (${parts.join(' UNION ALL ')}) AS parts ORDER BY id DESC LIMIT ?
     ) AS page ON id = found ORDER BY found DESC`,
    [...values, query.limit + 1],
  );
  return toPage(rows, query.limit);
}

import { tally, type Reply } from '../../test/support/index.js';
import type { Contender } from './contender.js';
import { untilSteady } from '../support/sql.js';

export const RUSH_BUYERS = 1_000;
export const RUSH_STOCK = 10;

/** Each buyer tries once, all at the same time. Gives a count of each kind of reply. */
export async function buyAtOnce({ buyers, servers }: Contender, goodsId: number) {
  const replies: Reply[] = await Promise.all(
    buyers
      .slice(0, RUSH_BUYERS)
      .map((buyer) => buyer.via(servers[0]!).post('/api/orders', { goodsId })),
  );
  return tally(replies);
}

export async function rush(contender: Contender) {
  const goodsId = await contender.open(RUSH_STOCK);
  const replies = await buyAtOnce(contender, goodsId);
  await untilSteady(() => contender.lastOrderId(), 300);
  const orders = await contender.countOrders(0, Number.MAX_SAFE_INTEGER);
  return { replies, orders, stockLeft: await contender.stockLeft(goodsId) };
}

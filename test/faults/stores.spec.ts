import { useCluster } from '../selling/support.js';
import { tally, until, type Client, type Sale } from '../support/index.js';
import { answered, decided, liveOrdersOf, RECOVERY } from './support.js';
import { STEP } from './wire.js';

// With one replica, a trap can only be sprung by the replica under test.
const cluster = useCluster({ replicas: 1, proxies: true });

const rush = async (sale: Sale, buyers: Client[], key: string) =>
  tally(await Promise.all(buyers.map((buyer) => decided(sale, buyer, key))));

it('sells exactly 60 more when Redis is wiped after 40 of 100', async () => {
  const sale = await cluster.openSale({ stock: 100, perUserLimit: 1 });
  const before = await cluster.buyers(40);
  const orders = await Promise.all(before.map((buyer) => decided(sale, buyer, 'k')));
  expect(tally(orders)).toEqual({ bought: 40 });

  await cluster.redis.client().flushall();
  const again = await Promise.all(before.map(({ sub }) => cluster.buyer(sub)));
  expect(await rush(sale, again, 'another')).toEqual({ limit_reached: 40 });
  expect(await rush(sale, await cluster.buyers(80), 'k')).toEqual({ bought: 60, sold_out: 20 });
  const repeats = await Promise.all(again.map((buyer) => decided(sale, buyer, 'k')));
  expect(repeats.map(({ body }) => body)).toEqual(orders.map(({ body }) => body));
  expect(await sale.expectBalanced()).toMatchObject({ ordered: 100 });
});

it.each([
  ['cut', false],
  ['silent', true],
])('makes one order when the reply to a reserve is lost on a %s connection', async (_, hang) => {
  const [sale, buyer] = [await cluster.openSale({ stock: 5 }), await cluster.buyer()];
  // Redis must know the script, or the lost reply would only be its request for the source.
  const { body: first } = await decided(sale, buyer, 'first');
  const lost = cluster.redisProxy.dropReply(STEP.reserve, { hang });
  expect((await sale.buy(buyer, { key: 'k' })).status).toBe(503);
  await lost;

  expect(await sale.expectBalanced(RECOVERY)).toMatchObject({ ordered: 2, tokens: 3 });
  const { body: second } = await decided(sale, buyer, 'k');
  expect(await liveOrdersOf(cluster, sale)).toEqual([first.sn, second.sn]);
});

it('loses no token when the settling of an order never reaches Redis', async () => {
  const [sale, buyer] = [await cluster.openSale({ stock: 5 }), await cluster.buyer()];
  const lost = cluster.redisProxy.dropRequest(STEP.settle);
  expect((await sale.buy(buyer)).status).toBe(201);
  await lost;
  const queue = `{goods_avail_${sale.id}}:queue`;
  await until(async () => !(await cluster.redis.client().exists(queue)), RECOVERY);
  expect(await sale.expectBalanced()).toMatchObject({ ordered: 1, tokens: 4 });
});

it.each([
  ['before MySQL has it', 'dropRequest'],
  ['after MySQL has done it', 'dropReply'],
] as const)('makes one order when the connection drops during COMMIT, %s', async (_, drop) => {
  const [sale, buyer] = [await cluster.openSale({ stock: 1 }), await cluster.buyer()];
  const dropped = cluster.mysqlProxy[drop](STEP.commit);
  const { status, body } = await sale.buy(buyer);
  const atAnswer = await liveOrdersOf(cluster, sale);
  await dropped;

  expect([201, 202]).toContain(status);
  if (status === 201) expect(atAnswer).toEqual([body.sn]);
  await sale.expectBalanced(RECOVERY);
  expect(await liveOrdersOf(cluster, sale)).toEqual([body.sn]);
});

it("returns a unit once when the reply to its cancel's COMMIT is lost", async () => {
  const sale = await cluster.openSale({ stock: 2, paymentWindowSeconds: 600 });
  const buyer = await cluster.buyer();
  const { body: order } = await decided(sale, buyer, 'k');
  const cancel = () => buyer.post(`/api/orders/${order.sn}/cancel`);
  const dropped = cluster.mysqlProxy.dropReply(STEP.commit);
  expect((await cancel()).status).toBe(503);
  await dropped;

  expect((await answered(cancel)).body.status).toBe('cancelled');
  expect(await sale.expectBalanced(RECOVERY)).toMatchObject({ stockAvail: 2, tokens: 2 });
});

it('runs the next expiry pass after one that threw', async () => {
  await cluster.mysqlProxy.dropRequest(STEP.findOverdue);
  await until(() =>
    /The pass failed.*ExpiryJob|ExpiryJob.*The pass failed/.test(cluster.replicas[0].logs()),
  );

  const sale = await cluster.openSale({ stock: 1, paymentWindowSeconds: 1 });
  const buyer = await cluster.buyer();
  const { body: order } = await decided(sale, buyer, 'k');
  await until(async () => (await buyer.get(`/api/orders/${order.sn}`)).body.status === 'expired');
  expect(await sale.expectBalanced()).toMatchObject({ tokens: 1 });
});

it('works on after Redis has restarted and forgotten its scripts', async () => {
  const sale = await cluster.openSale({ stock: 2, paymentWindowSeconds: 600 });
  const buyer = await cluster.buyer();
  const { body: order } = await decided(sale, buyer, 'first');

  await cluster.redis.restart();
  expect((await decided(sale, buyer, 'second')).status).toBe(201);
  // Also without a broken connection to hint at it.
  await cluster.redis.client().script('FLUSH');
  expect((await buyer.post(`/api/orders/${order.sn}/cancel`)).status).toBe(200);
  expect((await sale.buy(buyer)).status).toBe(201);
  expect(await sale.expectBalanced()).toMatchObject({ ordered: 2 });
});

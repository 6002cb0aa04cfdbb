import { check } from '../chaos/checker.js';
import { runSale } from '../chaos/run.js';
import { useCluster } from '../selling/support.js';
import { until } from '../support/index.js';
import { answered, decided, liveOrdersOf, RECOVERY } from './support.js';

const cluster = useCluster({ replicas: 1 });

const limitMemory = (bytes: number, policy: string) =>
  cluster.redis.client().config('SET', 'maxmemory', bytes, 'maxmemory-policy', policy);

const figure = async (name: string) =>
  Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(await cluster.redis.client().info())![1]);

afterEach(() => limitMemory(0, 'noeviction'));

it.each(['tokens', 'sale', 'buyers', 'written'])(
  "keeps the stock, the limit and the keys when Redis loses an item's %s alone",
  async (name) => {
    const sale = await cluster.openSale({ stock: 3, perUserLimit: 1 });
    const [buyer, ...others] = await cluster.buyers(4);
    const { body: order } = await decided(sale, buyer, 'k');
    const tokens = `goods_avail_${sale.id}`;
    await until(async () => !(await cluster.redis.client().exists(`{${tokens}}:queue`)));
    const key = name === 'tokens' ? tokens : `{${tokens}}:${name}`;
    expect(await cluster.redis.client().del(key)).toBe(1);

    expect((await decided(sale, buyer, 'another')).body.code).toBe('limit_reached');
    expect((await decided(sale, buyer, 'k')).body.sn).toBe(order.sn);
    expect(await sale.rush({ buyers: others })).toEqual({ bought: 2, sold_out: 1 });
    await sale.expectBalanced();
  },
);

it('answers 503 while Redis is full, says why, and loses nothing', async () => {
  const sale = await cluster.openSale({ stock: 3, paymentWindowSeconds: 600 });
  const buyer = await cluster.buyer();
  const { body: order } = await decided(sale, buyer, 'first');

  await limitMemory(1, 'noeviction');
  const refused = await sale.buy(buyer, { key: 'second' });
  expect([refused.status, refused.headers['retry-after']]).toEqual([503, '1']);
  await until(() => /OOM .*maxmemory/.test(cluster.replicas[0].logs()));
  expect((await cluster.admin.post(`/api/admin/orders/${order.sn}/cancel`)).status).toBe(200);
  expect(await liveOrdersOf(cluster, sale)).toEqual([]);

  await limitMemory(0, 'noeviction');
  expect(await sale.expectBalanced(RECOVERY)).toMatchObject({ tokens: 3 });
  expect((await decided(sale, buyer, 'second', 1)).status).toBe(201);
});

it('keeps every guarantee of the stock while Redis evicts keys at random', async () => {
  const crowdOut = async () => {
    await limitMemory((await figure('used_memory')) + 500_000, 'allkeys-random');
    let count = 0;
    await until(
      async () => {
        // Redis refuses this at a moment when it cannot evict enough.
        await cluster.redis.client().set(`filler:${count++}`, Buffer.alloc(100_000));
        return count >= 60 && (await figure('evicted_keys')) > 200;
      },
      { intervalMs: 40 },
    );
    await limitMemory(0, 'noeviction');
  };
  const evidence = await runSale(cluster, 1, { cause: crowdOut, redisLostData: true });
  expect(check(evidence)).toEqual([]);
});

it('warns of a Redis that may evict keys', async () => {
  const [replica] = cluster.replicas;
  await limitMemory(2 ** 30, 'volatile-lru');
  await replica.restart();
  await until(() => /volatile-lru.*Set maxmemory-policy to noeviction/.test(replica.logs()));
  expect((await answered(() => cluster.guest().get('/api/goods'))).status).toBe(200);
});

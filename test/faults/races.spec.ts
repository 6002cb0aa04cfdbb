import { holdRow } from '../selling/support.js';
import { until, type Client, type Sale } from '../support/index.js';
import { takeSnapshot } from './snapshot.js';
import { answered, decided, liveOrdersOf, RECOVERY, tokensOf } from './support.js';
import { reviveRig, startRig, stopRig, type Rig } from './support.js';
import { STEP } from './wire.js';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});
beforeEach(() => reviveRig(rig));
afterAll(() => stopRig(rig));

describe('a key that was refused while its first reservation was with a stalled writer', () => {
  let sale: Sale;
  let buyer: Client;
  let rival: Client;

  beforeEach(async () => {
    sale = await rig.cluster.openSale({ stock: 1 });
    [buyer, rival] = await rig.cluster.buyers(2);
  });

  // Sessions are in another database, and stay.
  const wipe = () => rig.cluster.redis.client().flushdb();

  /** Leaves the unit free in MySQL, so that only the refusal stands in the old reservation's way. */
  async function refuseAfter(loseData: () => Promise<unknown>): Promise<void> {
    const { cluster, victim, toMysql } = rig;
    const other = await cluster.openSale();
    // Its sweep would write the reservation.
    cluster.replicas[0].freeze();
    const lock = toMysql.hold(STEP.lockRow);
    const queued = await sale.buy(buyer.via(victim), { key: 'k', async: true });
    expect(queued.status).toBe(202);
    const writer = await lock;
    await loseData();
    cluster.replicas[0].thaw();

    const { body: won } = await decided(sale, rival, 'k');
    expect((await decided(sale, buyer, 'k')).body.code).toBe('sold_out');
    await answered(() => cluster.admin.post(`/api/admin/orders/${won.sn}/cancel`));
    await writer.deliver();
    // A replica writes one batch after another, so this comes after the stalled one.
    await decided(other, buyer.via(victim), 'k');
  }

  async function expectNoOrder(): Promise<void> {
    expect(await sale.expectBalanced(RECOVERY)).toMatchObject({ ordered: 0, tokens: 1 });
  }

  it('gets no order after Redis was wiped', async () => {
    await refuseAfter(wipe);
    await expectNoOrder();
  });

  it('gets no order after Redis restarted from an older snapshot', async () => {
    await refuseAfter(await takeSnapshot(rig.cluster.redis));
    await expectNoOrder();
  });

  it('gets no order when a snapshot brings the reservation back', async () => {
    let restore!: () => Promise<void>;
    await refuseAfter(async () => {
      restore = await takeSnapshot(rig.cluster.redis);
      await wipe();
    });
    await restore();
    await expectNoOrder();
  });
});

it("ignores a cancel's follow-up that arrives after a repair has done its work", async () => {
  const { cluster, victim, toRedis } = rig;
  const sale = await cluster.openSale({ stock: 1, paymentWindowSeconds: 600 });
  const buyer = await cluster.buyer();
  const { body: order } = await decided(sale, buyer, 'k');
  const release = toRedis.hold(STEP.release);
  const cancel = buyer.via(victim).post(`/api/orders/${order.sn}/cancel`);
  const followUp = await release;
  await until(() => tokensOf(cluster, sale), RECOVERY);

  await followUp.deliver();
  expect(await tokensOf(cluster, sale)).toBe(1);
  expect((await cancel).status).toBe(200);
  await sale.expectBalanced();
});

it("gives a buyer's allowance back although the item's totals look right", async () => {
  const { cluster } = rig;
  const sale = await cluster.openSale({ stock: 5, perUserLimit: 1 });
  const [buyer, other] = await cluster.buyers(2);
  const { body: order } = await decided(sale, buyer, 'first');
  await sale.expectBalanced();
  // Redis comes back with one unit sold, as in MySQL, but to the wrong buyer.
  const restore = await takeSnapshot(cluster.redis);
  await cluster.admin.post(`/api/admin/orders/${order.sn}/cancel`);
  await decided(sale, other, 'first');
  await restore();

  expect((await decided(sale, buyer, 'second')).status).toBe(201);
  expect((await decided(sale, other, 'second')).body.code).toBe('limit_reached');
  await sale.expectBalanced();
});

it('makes one order of a reserve that reaches Redis after its retry did', async () => {
  const { cluster, victim, toRedis } = rig;
  const [sale, buyer] = [await cluster.openSale({ stock: 5 }), await cluster.buyer()];
  const reserve = toRedis.hold(STEP.reserve);
  expect((await sale.buy(buyer.via(victim), { key: 'k' })).status).toBe(503);
  const { body: order } = await decided(sale, buyer, 'k');

  await (await reserve).deliver();
  expect(await sale.expectBalanced(RECOVERY)).toMatchObject({ tokens: 4 });
  expect(await liveOrdersOf(cluster, sale)).toEqual([order.sn]);
});

it('writes queued orders that Redis kept in its append-only file through a crash', async () => {
  const { cluster } = rig;
  const [sale, buyers] = [await cluster.openSale({ stock: 8 }), await cluster.buyers(5)];
  const letGo = await holdRow(cluster, sale.id);
  // Otherwise Redis may keep its last writes in memory while the disk is busy.
  await cluster.redis.client().config('SET', 'appendfsync', 'always');
  const queued = await Promise.all(buyers.map((buyer) => sale.buy(buyer, { async: true })));
  expect(queued.map(({ status }) => status)).toEqual([202, 202, 202, 202, 202]);
  // No replica remembers the reservations, so they can only come from the file.
  await Promise.all([cluster.redis, ...cluster.replicas].map((server) => server.kill()));
  await letGo();
  await cluster.redis.start();
  await cluster.replicas[0].start();

  await sale.expectBalanced(RECOVERY);
  const written = await liveOrdersOf(cluster, sale);
  expect(new Set(written)).toEqual(new Set(queued.map(({ body }) => body.sn)));
});

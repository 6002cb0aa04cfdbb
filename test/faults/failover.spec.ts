import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { Daemon } from '../../src/cli/local/index.js';
import { check } from '../chaos/checker.js';
import { runSale } from '../chaos/run.js';
import { freePort, provide, startCluster, startRedis, tempDir, until } from '../support/index.js';
import type { Cluster, TestRedis } from '../support/index.js';

const PASSWORD = 'p@ss:word/1';
// Sentinel holds still for 30 s when a busy machine has kept it waiting for two.
const PATIENCE = { timeoutMs: 80_000 };

let master: TestRedis;
let standby: TestRedis;
let sentinel: Daemon;
let cluster: Cluster;

async function startSentinel(): Promise<Daemon> {
  const [dir, port] = [tempDir().path, await freePort()];
  const settings = [
    'bind 127.0.0.1',
    `port ${port}`,
    `requirepass ${PASSWORD}`,
    `sentinel monitor sale 127.0.0.1 ${master.port} 1`,
    `sentinel auth-pass sale ${PASSWORD}`,
    'sentinel down-after-milliseconds sale 2000',
    'sentinel failover-timeout sale 5000',
  ];
  await writeFile(join(dir, 'sentinel.conf'), `${settings.join('\n')}\n`);
  return new Daemon({
    name: 'Sentinel',
    port,
    url: `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`,
    program: await provide('redis'),
    args: [join(dir, 'sentinel.conf'), '--sentinel'],
    dir,
    isReady: (output) => output.includes('+slave'),
  }).start();
}

/** Waits until the standby has all that the master has now. */
async function replicated(): Promise<void> {
  const mark = String(Math.random());
  await master.client().set('mark', mark);
  await until(async () => (await standby.client().get('mark')) === mark);
}

beforeAll(async () => {
  const args = ['--masterauth', PASSWORD, '--repl-diskless-sync-delay', '0'];
  master = await startRedis({ password: PASSWORD, args });
  standby = await startRedis({
    password: PASSWORD,
    args: [...args, '--replicaof', '127.0.0.1', String(master.port)],
  });
  await replicated();
  sentinel = await startSentinel();
  // The first Sentinel on the list is not running.
  const hosts = `127.0.0.1:${await freePort()},127.0.0.1:${sentinel.port}`;
  const REDIS_URL = `redis+sentinel://:${encodeURIComponent(PASSWORD)}@${hosts}/sale`;
  cluster = await startCluster({ redis: master, env: { REDIS_URL } });
});

afterAll(async () => {
  await cluster?.stop();
  await Promise.all([sentinel?.kill(), master?.stop(), standby?.stop()]);
});

it('sells on through a Sentinel failover, and keeps the sessions that had replicated', async () => {
  const written = async () => (await cluster.sql('SELECT COUNT(*) AS n FROM sec_order'))[0].n;
  const failOver = async () => {
    await until(async () => (await written()) >= 20);
    await replicated();
    await master.kill();
    cluster.redis = standby;
    await until(() => sentinel.logs().includes('+switch-master'), PATIENCE);
    const before = await written();
    await until(async () => (await written()) >= before + 20);
  };
  // Since no data counts as lost, the checker takes any 401 for a breach.
  const evidence = await runSale(cluster, 1, { cause: failOver, redisLostData: false });
  expect(check(evidence)).toEqual([]);
  expect(evidence.answers.map(({ status }) => status)).toContain(503);
});

it('follows a planned failover, in which the old master lives on and takes writes', async () => {
  await master.start();
  await master.client().replicaof('127.0.0.1', standby.port);
  await until(async () => (await master.client().info()).includes('master_link_status:up'));
  const control = new Redis(sentinel.url);
  const failBack = async () => {
    await until(() => control.call('SENTINEL', 'FAILOVER', 'sale'), PATIENCE);
    cluster.redis = master;
    await until(() => sentinel.logs().split('+switch-master').length > 2, PATIENCE);
  };
  try {
    const evidence = await runSale(cluster, 2, { cause: failBack, redisLostData: true });
    expect(check(evidence)).toEqual([]);
  } finally {
    control.disconnect();
  }
});

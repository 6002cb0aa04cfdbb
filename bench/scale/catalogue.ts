import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { seckill, tempDir, until, type Cluster } from '../../test/support/index.js';
import { figure, printTable, progress, verdict, type Cell } from '../support/report.js';
import { fill, seeding } from '../support/seed.js';
import { cpuMeter } from '../support/usage.js';
import { PATIENCE, timeMs } from './timing.js';

const SIZES = [1_000, 10_000];
const IDLE_MS = 4_000;
const TARGET_SECONDS = 15;

async function audit(cluster: Cluster): Promise<void> {
  const { exitCode, all } = await seckill(['audit', '--url', cluster.replicas[0]!.url], {
    cwd: tempDir().path,
    env: { ADMIN_TOKEN: cluster.secrets.ADMIN_TOKEN },
  });
  assert.equal(exitCode, 0, all.slice(-500));
}

/** Many items on sale at once, each with 100 units. */
export async function catalogue(cluster: Cluster): Promise<void> {
  const redis = cluster.redis.client();
  const rows: Cell[][] = [];
  for (const [index, size] of SIZES.entries()) {
    const added = size - (SIZES[index - 1] ?? 0);
    await seeding(cluster, (db) =>
      fill(db, 'sec_goods (title, stock, stock_avail)', "CONCAT('Item ', n), 100, 100", added),
    );
    const ids = (await cluster.sql('SELECT id FROM sec_goods')) as { id: number }[];
    const keys = ids.map(({ id }) => `goods_avail_${id}`);
    const loaded = () =>
      until(async () => (await redis.exists(keys)) === size, { ...PATIENCE, intervalMs: 200 });
    await loaded();

    await redis.flushall();
    const backSeconds = (await timeMs(loaded)) / 1000;
    progress(`${figure(size)} items were back after ${figure(backSeconds)} s`);
    const auditSeconds = (await timeMs(() => audit(cluster))) / 1000;
    const meters = [cluster.replicas[0]!, cluster.redis, cluster.mysql].map((server) =>
      cpuMeter(server),
    );
    await sleep(IDLE_MS);
    const idle = meters.map((meter) => (100 * meter()) / IDLE_MS);
    rows.push([size, ...idle, auditSeconds, backSeconds, verdict(backSeconds <= TARGET_SECONDS)]);
  }
  printTable(
    'Many items on sale',
    [
      'Items',
      'Idle Node, % of a core',
      'Idle Redis',
      'Idle MySQL',
      '`seckill audit`, s',
      'Back after a Redis wipe, s',
      `Within ${TARGET_SECONDS} s`,
    ],
    rows,
  );
}

import { Command } from 'commander';
import type { Cluster } from '../../test/support/index.js';
import { describeSetup, printTable, progress } from '../support/report.js';
import { onlyOption, withProduct } from '../support/setup.js';
import { requireWrk } from '../support/wrk.js';
import { catalogue } from './catalogue.js';
import { csvExport } from './export.js';
import { seedHistory } from './history.js';
import { holds } from './holds.js';
import { items } from './items.js';
import { lists } from './lists.js';
import { timeRoutes } from './routes.js';
import { Slowlog } from './slowlog.js';

const { only } = new Command('npm run bench:scale --')
  .description('Time Seckill with large tables, items and backlogs, and print Markdown.')
  .addOption(onlyOption(['holds', 'export', 'lists', 'routes', 'items', 'catalogue']))
  .parse()
  .opts<{ only: string[] }>();

const slowlog = new Slowlog();
let described = false;

/** Each gets new servers, so that none pays for what another left behind. */
function scenario(name: string, work: (cluster: Cluster) => Promise<void>): Promise<void> {
  progress(name);
  return withProduct({}, async (cluster) => {
    if (!described) console.log(await describeSetup(cluster));
    described = true;
    await slowlog.watch(cluster, name, () => work(cluster));
  });
}

if (only.includes('holds')) {
  requireWrk();
  await scenario('Expiring holds', holds);
}

let usual = new Map<string, number>();
if (only.includes('routes')) {
  await scenario('100,000 orders', async (cluster) => {
    usual = await timeRoutes(cluster, await seedHistory(cluster, 100_000));
  });
}

if (['export', 'lists', 'routes'].some((name) => only.includes(name))) {
  await scenario('1,000,000 orders', async (cluster) => {
    const history = await seedHistory(cluster, 1_000_000);
    progress('Seeded');
    // First, while the heap is as small as it will ever be.
    if (only.includes('export')) await csvExport(cluster, history);
    if (only.includes('lists')) await lists(cluster, history);
    if (!only.includes('routes')) return;
    const large = await timeRoutes(cluster, history);
    printTable(
      'Other routes, median ms',
      ['Route', '100,000 orders', '1,000,000 orders'],
      [...large].map(([route, ms]) => [`\`${route}\``, usual.get(route)!, ms]),
    );
  });
}

if (only.includes('items')) await scenario('One large item', items);
if (only.includes('catalogue')) await scenario('Many items', catalogue);
slowlog.print();
progress('Done');

import assert from 'node:assert/strict';
import { request } from 'undici';
import type { Cluster } from '../../test/support/index.js';
import { figure, printTable, verdict } from '../support/report.js';
import { peakMeter, residentMb } from '../support/usage.js';
import type { History } from './history.js';
import { timeMs } from './timing.js';

const TARGET_MB = 100;

export async function csvExport(cluster: Cluster, { orders }: History): Promise<void> {
  const replica = cluster.replicas[0]!;
  const beforeMb = residentMb(replica);
  const peakMb = peakMeter(replica);
  let [bytes, lines] = [0, 0];
  const ms = await timeMs(async () => {
    const { body } = await request(`${replica.url}/api/admin/orders?format=csv`, {
      headers: { authorization: `Bearer ${cluster.secrets.ADMIN_TOKEN}` },
    });
    for await (const chunk of body as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      for (let at = -1; (at = chunk.indexOf(10, at + 1)) >= 0;) lines++;
    }
  });
  assert.equal(lines, orders + 1, 'The export must have a header and a line for each order');
  const addedMb = peakMb() - beforeMb;
  printTable(
    `CSV export of ${figure(orders)} orders`,
    ['Seconds', 'File, MB', 'Memory before, MB', 'Memory added, MB', `Under ${TARGET_MB} MB added`],
    [[ms / 1000, bytes / 2 ** 20, beforeMb, addedMb, verdict(addedMb < TARGET_MB)]],
  );
}

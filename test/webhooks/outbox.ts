import { randomUUID } from 'node:crypto';
import { until, type Cluster } from '../support/index.js';

/** Puts events straight into the outbox. Their data is `{n}`, counting from 0. */
export function enqueue(
  cluster: Cluster,
  count: number,
  { type = 'test.event', attempts = 0 } = {},
) {
  const rows = Array.from({ length: count }, (_, n) => [
    `evt_${randomUUID()}`,
    type,
    JSON.stringify({ n }),
    attempts,
  ]);
  return cluster.sql('INSERT INTO sec_event (webhook_id, type, data, attempts) VALUES ?', [rows]);
}

export async function backlog(cluster: Cluster): Promise<number> {
  return (await cluster.sql('SELECT COUNT(*) AS events FROM sec_event'))[0].events;
}

export const drained = (cluster: Cluster) =>
  until(async () => (await backlog(cluster)) === 0, { timeoutMs: 45_000 });

export async function failures(cluster: Cluster): Promise<any[]> {
  return (await cluster.admin.get('/api/admin/webhooks?status=failed&limit=1000')).body.items;
}

import assert from 'node:assert/strict';
import { until, type Client, type Cluster, type Reply } from '../../test/support/index.js';

export const PATIENCE = { timeoutMs: 120_000, intervalMs: 20 };

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The reply's body. A refusal ends the benchmark, because its time would mean nothing. */
export async function ok<Body = unknown>(call: Promise<Reply>): Promise<Body> {
  const reply = await call;
  assert.ok(reply.status < 300, `Answered ${reply.status}: ${JSON.stringify(reply.body)}`);
  return reply.body as Body;
}

/** The same client, talking to the replica without nginx. */
export const direct = (cluster: Cluster, client: Client): Client =>
  client.via(cluster.replicas[0]!);

export function untilTokens(cluster: Cluster, goodsId: number, tokens: number) {
  const redis = cluster.redis.client();
  return until(async () => (await redis.llen(`goods_avail_${goodsId}`)) === tokens, PATIENCE);
}

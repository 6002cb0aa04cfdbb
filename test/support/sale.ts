import assert from 'node:assert/strict';
import type { Client, Reply } from './client.js';
import type { Cluster } from './cluster.js';
import { until } from './until.js';

export interface Purchase {
  quantity?: number;
  key?: string;
  async?: boolean;
}

/** Counts replies to purchases: `bought` (201), `queued` (202), or the problem's code. */
export function tally(replies: Reply[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { status, body } of replies) {
    const outcome = status === 201 ? 'bought' : status === 202 ? 'queued' : (body?.code ?? status);
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}

/** One item on sale in a test cluster. */
export class Sale {
  readonly id: number;

  constructor(
    private readonly cluster: Cluster,
    /** The item as it was when created. */
    readonly goods: any,
  ) {
    this.id = goods.id;
  }

  buy(buyer: Client, { quantity, key, async }: Purchase = {}): Promise<Reply> {
    const headers = { 'idempotency-key': key, prefer: async ? 'respond-async' : undefined };
    return buyer.post('/api/orders', { goodsId: this.id, quantity }, headers);
  }

  /** All buyers (or that many new ones) buy at once. */
  async rush({ buyers, ...purchase }: Purchase & { buyers: number | Client[] }) {
    const clients = typeof buyers === 'number' ? await this.cluster.buyers(buyers) : buyers;
    return tally(await Promise.all(clients.map((buyer) => this.buy(buyer, purchase))));
  }

  async audit() {
    const { status, body } = await this.cluster.admin.get(`/api/admin/goods/${this.id}/audit`);
    assert.equal(status, 200, `The audit answered ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  /** Waits until nothing is queued and the audit, MySQL and Redis agree. Returns the audit. */
  expectBalanced({ timeoutMs = 30_000 } = {}) {
    const check = async () => {
      const audit = await this.audit();
      const [{ stock, stockAvail, ordered }] = await this.cluster.sql(
        `SELECT stock, stock_avail AS stockAvail,
           (SELECT COALESCE(SUM(num), 0) FROM sec_order
            WHERE goods_id = g.id AND status IN ('pending_payment', 'confirmed')) AS ordered
         FROM sec_goods g WHERE id = ?`,
        [this.id],
      );
      const tokens = await this.cluster.redis.client().llen(`goods_avail_${this.id}`);
      assert.ok(stockAvail >= 0, `stock_avail is ${stockAvail}`);
      assert.equal(
        stockAvail + ordered,
        stock,
        'Units left and ordered do not add up to the stock',
      );
      assert.equal(tokens, stockAvail, `Redis has ${tokens} tokens for ${stockAvail} units left`);
      const counted = { stock, stockAvail, ordered, tokens, queued: 0, balanced: true };
      assert.deepEqual({ ...audit }, { ...audit, ...counted });
      return audit;
    };
    return until(check, { timeoutMs, intervalMs: 100 });
  }
}

import { ApiError, newIdempotencyKey, type Api } from '../shared/api.js';
import { remembered } from '../shared/storage.js';
import type { Order } from '../shared/types.js';

const MAX_TRIES = 5;

interface Attempt {
  key: string;
  quantity: number;
}

const pause = (seconds: number) =>
  new Promise((resolve) =>
    setTimeout(resolve, Math.min(seconds, 5) * 1000 * (1 + Math.random() / 2)),
  );

/** One buyer's purchase of one item. Until its outcome is known, every try carries the same key. */
export class Purchase {
  /** An attempt whose outcome is not known. It outlives a reload of the page. */
  unsettled: Attempt | null;
  private readonly saved;

  constructor(
    private readonly api: Api,
    userId: number,
    private readonly goodsId: number,
  ) {
    this.saved = remembered('sessionStorage', `seckill.purchase.${userId}.${goodsId}`);
    this.unsettled = JSON.parse(this.saved.get() ?? 'null') as Attempt | null;
  }

  /** Resolves to the order, or to undefined if the outcome is still not known. Throws a refusal. */
  async run(quantity: number): Promise<Order | undefined> {
    let mayExist = this.unsettled !== null;
    const attempt = (this.unsettled ??= { key: newIdempotencyKey(), quantity });
    this.saved.set(JSON.stringify(attempt));
    for (let tries = 1; ; tries++) {
      const answer = await this.send(attempt).catch((error: ApiError) => error);
      if (answer instanceof ApiError) {
        // These are refused before the key is looked at, so they say nothing about earlier tries.
        const saysNothing = mayExist && [401, 403, 429].includes(answer.status);
        if (!answer.inDoubt && !saysNothing) this.settle();
        if (!this.unsettled || answer.status === 401 || answer.status === 403) throw answer;
      } else if (answer.status !== 'queued') {
        this.settle();
        if (answer.status !== 'rejected') return answer;
        throw new ApiError(409, { code: answer.rejectionCode ?? '' });
      }
      if (tries === MAX_TRIES) return undefined;
      mayExist = true;
      await pause(answer instanceof ApiError ? answer.retryAfterSeconds : 1);
    }
  }

  private send({ key, quantity }: Attempt): Promise<Order> {
    return this.api<Order>('/orders', {
      body: { goodsId: this.goodsId, quantity },
      headers: { 'Idempotency-Key': key },
    });
  }

  private settle(): void {
    this.unsettled = null;
    this.saved.clear();
  }
}

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Cluster } from '../support/index.js';
import { readBooks, readShelves } from './books.js';
import type { Answer, Evidence, Offer } from './evidence.js';
import { insist, type Shopper } from './shopper.js';

/** Longer than the guarantee, so that a late recovery can be told from none. */
const PATIENCE_MS = 25_000;
const PAUSE_MS = 100;
/** A hold that is this short runs out during the run. */
const SHORT_WINDOW_SECONDS = 10;

function patience(ms = PATIENCE_MS): () => boolean {
  const deadline = Date.now() + ms;
  return () => Date.now() < deadline;
}

/** Only watches: a purchase or an edit could set off the repair that has to happen by itself. */
export async function awaitRecovery(
  cluster: Cluster,
  ids: number[],
  since: number,
  patienceMs?: number,
): Promise<Evidence['recovery']> {
  const goOn = patience(patienceMs);
  for (;;) {
    const items = await readShelves(cluster, ids);
    if (items.every(({ left, tokens }) => left === tokens) || !goOn()) {
      return { afterMs: Date.now() - since, items };
    }
    await sleep(PAUSE_MS);
  }
}

/** Buys and pays for what MySQL says is left, each shopper up to what MySQL says is allowed. */
export async function buyOut(cluster: Cluster, offer: Offer, shoppers: Shopper[]): Promise<void> {
  const goOn = patience();
  const holdsExpire = (offer.paymentWindowSeconds ?? Infinity) <= SHORT_WINDOW_SECONDS;
  while (goOn()) {
    const { items, orders } = await readBooks(cluster, [offer.id]);
    const live = orders.filter(({ status }) => ['pending_payment', 'confirmed'].includes(status));
    const mayReturn = holdsExpire && live.some(({ status }) => status === 'pending_payment');
    let { left } = items[0];
    if (left <= 0 && !mayReturn) return;
    const purchases = shoppers.map(async (shopper) => {
      const own = live.filter(({ userId }) => userId === shopper.id);
      const room = own.reduce(
        (rest, { quantity }) => rest - quantity,
        offer.perUserLimit ?? Infinity,
      );
      const quantity = Math.min(left, room);
      if (quantity <= 0) return;
      left -= quantity;
      const wish = { goodsId: offer.id, quantity, key: randomUUID() };
      const answer = await insist(() => shopper.buy(wish), goOn);
      if (answer.sn) await insist(() => shopper.pay(answer), goOn);
    });
    await Promise.all(purchases);
    await sleep(PAUSE_MS);
  }
}

/** With nothing left to buy, a key can only name the order that it has, or be refused. */
export async function askEveryKeyAgain(answers: Answer[], shoppers: Shopper[]): Promise<void> {
  const goOn = patience();
  const purchases = new Map(answers.filter(({ key }) => key).map((one) => [one.key, one]));
  await pLimit(32).map(purchases.values(), ({ userId, goodsId, quantity, key }) => {
    const shopper = shoppers.find(({ id }) => id === userId)!;
    return insist(() => shopper.buy({ goodsId: goodsId!, quantity: quantity!, key }), goOn);
  });
}

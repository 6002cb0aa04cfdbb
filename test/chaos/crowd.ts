import { setTimeout as sleep } from 'node:timers/promises';
import type { Offer } from './evidence.js';
import { Random } from './random.js';
import { insist, type Shopper } from './shopper.js';

const VISIT_EVERY_MS = 15;
const MAX_VISITS = 200;
const POLL_PAUSE_MS = 150;
/** These send no key. They are users of their own, so their doubts excuse nobody else's orders. */
const KEYLESS_SHOPPERS = 3;

/** Starts visits at a steady pace, whether or not earlier ones were answered, until `stop`. */
export async function runCrowd(
  seed: number,
  shoppers: Shopper[],
  offers: Offer[],
  stop: AbortSignal,
) {
  const visits = new Set<Promise<unknown>>();
  for (let number = 0; !stop.aborted; number++) {
    if (visits.size < MAX_VISITS) {
      const random = new Random(`${seed}:visit:${number}`);
      const index = random.int(0, shoppers.length - 1);
      const key = index < KEYLESS_SHOPPERS ? undefined : `key-${number}`;
      const done = visit(shoppers[index], random.pick(offers), key, random, stop).then(() =>
        visits.delete(done),
      );
      visits.add(done);
    }
    await sleep(VISIT_EVERY_MS);
  }
  await Promise.all(visits);
}

/** Buys, retries or walks away, waits for a queued order, and then pays, cancels, both or neither. */
async function visit(
  shopper: Shopper,
  offer: Offer,
  key: string | undefined,
  random: Random,
  stop: AbortSignal,
): Promise<void> {
  const wish = { goodsId: offer.id, quantity: random.pick([1, 1, 1, 2, 3]), key };
  const respondAsync = random.chance(25);
  const goOn = () => !stop.aborted && random.chance(85);
  const buy = () =>
    insist(
      () => shopper.buy(wish, respondAsync),
      () => key !== undefined && goOn(),
    );

  const doubleClick = key !== undefined && random.chance(15);
  let [answer] = await Promise.all([buy(), doubleClick ? buy() : undefined]);
  while (answer.orderStatus === 'queued' && goOn()) {
    await sleep(POLL_PAUSE_MS);
    const queued = answer;
    answer = await insist(() => shopper.poll(queued), goOn);
    if (answer.status === 404 && key) answer = await buy();
  }
  if (answer.orderStatus === 'pending_payment' || answer.orderStatus === 'queued') {
    await sleep(random.int(0, 300));
    await Promise.all([
      random.chance(15) ? insist(() => shopper.pay(answer), goOn) : undefined,
      random.chance(65) ? insist(() => shopper.cancel(answer), goOn) : undefined,
    ]);
  }
  if (key && random.chance(20)) await buy();
}

// Judges a run by the published guarantees alone. It imports nothing of the server.
import type { Answer, Evidence, OrderRow } from './evidence.js';

const RECOVERY_LIMIT_MS = 15_000;
/** The guarantee's 6 s, and 2 s for a machine too busy to run the balancer or the client on time. */
const ANSWER_LIMIT_MS = 8_000;

/** What an order that was shown in one status may be in the end. Nobody cancels a paid order here. */
const MAY_BECOME = {
  pending_payment: ['pending_payment', 'confirmed', 'cancelled', 'expired'],
  confirmed: ['confirmed'],
  cancelled: ['cancelled'],
  expired: ['expired'],
  rejected: ['rejected'],
};

const isRefusal = ({ status }: Answer) => status >= 400 && status < 500;
const isDoubt = ({ status }: Answer) => status === 0 || status >= 500;
const showsWrittenOrder = ({ orderStatus }: Answer) => orderStatus && orderStatus !== 'queued';
const show = (value: unknown) => JSON.stringify(value);

/** The purchases that were sent with each key. */
function byKey(answers: Answer[]): Answer[][] {
  const keys = new Map<string, Answer[]>();
  for (const answer of answers.filter(({ key }) => key)) {
    const name = `${answer.userId}:${answer.goodsId}:${answer.key}`;
    keys.set(name, [...(keys.get(name) ?? []), answer]);
  }
  return [...keys.values()];
}

function* stock({ offers, samples, recovery, books }: Evidence) {
  for (const item of [...samples, ...recovery.items, ...books.items]) {
    const offer = offers.find(({ id }) => id === item.id)!;
    if (item.stock !== offer.stock || item.left < 0 || item.left + item.ordered !== offer.stock) {
      yield `G1 item ${item.id} has ${item.ordered} ordered and ${item.left} left of ${offer.stock}`;
    }
    if (item.mostPerUser > (offer.perUserLimit ?? Infinity)) {
      yield `G5 a buyer has ${item.mostPerUser} of item ${item.id}, past ${offer.perUserLimit}`;
    }
  }
}

function* nothingLost({ recovery, books }: Evidence) {
  for (const { id, left, tokens } of [...recovery.items, ...books.items]) {
    if (tokens !== left) yield `G2 item ${id} has ${tokens} tokens for ${left} units`;
  }
  if (recovery.afterMs > RECOVERY_LIMIT_MS) yield `G2 recovery took ${recovery.afterMs} ms`;
  for (const { id, left } of books.items) {
    if (left > 0) yield `G2 ${left} units of item ${id} could not be bought`;
  }
}

function* durable({ answers, books }: Evidence, orders: Map<string | undefined, OrderRow>) {
  for (const answer of answers.filter(showsWrittenOrder)) {
    const order = orders.get(answer.sn);
    if (!order) {
      yield `G3 MySQL lacks the order of ${show(answer)}`;
    } else if (
      order.userId !== answer.userId ||
      order.goodsId !== answer.goodsId ||
      order.quantity !== answer.quantity ||
      !MAY_BECOME[answer.orderStatus!]?.includes(order.status)
    ) {
      yield `G3 ${show(order)} contradicts ${show(answer)}`;
    }
  }
  for (const denial of answers.filter(({ status }) => status === 404)) {
    const earlier = answers.filter(({ answeredAt }) => answeredAt < denial.sentAt);
    if (earlier.some((one) => one.sn === denial.sn && showsWrittenOrder(one))) {
      yield `G3 a written order was not found: ${show(denial)}`;
    }
  }
  for (const answer of answers.filter(({ action }) => action === 'pay')) {
    if (answer.status !== 200 && answer.code !== 'refund_due') continue;
    const payment = books.payments.find(({ paymentId }) => paymentId === answer.paymentId);
    if (payment?.accepted !== Number(answer.status === 200)) {
      yield `G3 the payment ${show(payment)} contradicts ${show(answer)}`;
    }
  }
}

function* keysTellTheTruth({ answers }: Evidence, orders: Map<string | undefined, OrderRow>) {
  for (const tries of byKey(answers)) {
    const sns = new Set(tries.flatMap(({ sn }) => sn ?? []));
    if (sns.size > 1) yield `G5 key ${tries[0].key} names the orders ${[...sns].join(' and ')}`;
    const order = orders.get([...sns][0]);
    if (!order || order.status === 'rejected') continue;
    if (tries.every((one) => isRefusal(one) || one.sentAt > order.reservedAt)) {
      yield `G4 only refused requests can have made ${show(order)}`;
    }
    for (const one of tries) {
      if (one.status === 409 && one.sentAt > order.reservedAt) {
        yield `G4 ${show(one)} was refused, but its key had ${show(order)}`;
      }
    }
  }
}

/** Every key is asked again at the end, so only a keyless purchase in doubt can leave an order unnamed. */
function* everyOrderWasAskedFor({ answers, books }: Evidence) {
  const named = new Set(answers.map(({ sn }) => sn));
  const doubts = answers.filter((one) => one.action === 'buy' && !one.key && isDoubt(one));
  for (const order of books.orders.toSorted((a, b) => a.reservedAt - b.reservedAt)) {
    if (named.has(order.sn) || order.status === 'rejected') continue;
    const cause = doubts.findIndex(
      ({ userId, goodsId, quantity, sentAt }) =>
        userId === order.userId &&
        goodsId === order.goodsId &&
        quantity === order.quantity &&
        sentAt <= order.reservedAt,
    );
    if (cause >= 0) doubts.splice(cause, 1);
    else yield `G4 no answer accounts for ${show(order)}`;
  }
}

function* service({ answers, redisLostData, crashes }: Evidence) {
  for (const answer of answers) {
    const { status, retryAfter, sentAt, answeredAt } = answer;
    if (status === 401 && !redisLostData) yield `G6 a session was refused: ${show(answer)}`;
    if (answeredAt - sentAt > ANSWER_LIMIT_MS) yield `G8 a slow answer: ${show(answer)}`;
    const expected = [200, 201, 202, 401, 404, 409].includes(status);
    if (!expected && !(status === 503 && retryAfter)) yield `G8 a bad answer: ${show(answer)}`;
  }
  for (const name of crashes) yield `G8 ${name} crashed`;
}

/** Every breach of a guarantee, each beginning with the guarantee's number. */
export function check(evidence: Evidence): string[] {
  const orders = new Map(evidence.books.orders.map((order) => [order.sn, order]));
  const rules = [stock, nothingLost, durable, keysTellTheTruth, everyOrderWasAskedFor, service];
  return [...new Set(rules.flatMap((rule) => [...rule(evidence, orders)]))];
}

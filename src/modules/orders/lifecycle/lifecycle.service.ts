import { Injectable } from '@nestjs/common';
import type { Sql } from '../../../platform/database/pipeline.js';
import { groupBy, sum } from '../../../platform/collections.js';
import { Database } from '../../../platform/database/database.js';
import { Inventory, type FollowUp } from '../../inventory/index.js';
import { releaseUnits } from '../ledger/buyer.queries.js';
import type { Goods } from '../ledger/goods.entity.js';
import { saveCounters } from '../ledger/goods.queries.js';
import { Lanes, type Ledger, type Work } from '../ledger/lanes.js';
import { LIVE, type Order } from '../ledger/order.entity.js';
import { updateOrders } from '../ledger/order.queries.js';
import { insertPayments, readPayments } from '../ledger/payment.queries.js';
import { OrderEvents } from '../order-events.service.js';
import { OrderLife, type Command, type Ruling } from './transitions.js';

type Job = { goodsId: number; sn: string; command: Command };

/** Undefined if MySQL has no such order. */
export type Outcome = { ruling: Ruling; order: Order } | undefined;

/** Batches are large, so that a backlog of expiries keeps up while it takes turns with a rush. */
const OPTIONS = { hopeful: false, maxSize: () => 2_000 };

const isReleased = ({ order, statusBefore }: OrderLife): boolean =>
  LIVE.includes(statusBefore) && !LIVE.includes(order.status);

const units = (lives: OrderLife[]): number => sum(lives, ({ order }) => order.quantity);

/** Moves the units of orders that changed status, on the row and in its follow-up. */
function account(item: Goods, moved: OrderLife[]): FollowUp {
  const released = moved.filter(isReleased);
  const avail = units(released);
  const held = 0 - units(moved.filter(({ statusBefore }) => statusBefore === 'pending_payment'));
  item.stockAvail += avail;
  item.held += held;
  const buyers = released.map(({ order }): [number, number] => [order.userId, order.quantity]);
  return { goodsId: item.id, change: { version: ++item.version, avail, held, released: buyers } };
}

/** Pays, cancels and expires orders. Commands that race are applied one by one, under the row lock. */
@Injectable()
export class Lifecycle {
  private readonly lanes: Lanes<Job, Outcome>;

  constructor(
    database: Database,
    inventory: Inventory,
    private readonly events: OrderEvents,
  ) {
    this.lanes = new Lanes(database, inventory, this.record.bind(this), OPTIONS);
  }

  apply({ goodsId, sn }: { goodsId: number; sn: string }, command: Command): Promise<Outcome> {
    return this.lanes.add({ goodsId, sn, command });
  }

  private async record(tx: Sql, { goods, orders }: Ledger, jobs: Job[]): Promise<Work<Outcome>> {
    const sns = jobs.map(({ sn }) => sn);
    const payments = await readPayments(tx, sns);
    const lives = new Map<string, OrderLife>();
    for (const [sn, order] of orders) {
      const item = goods.get(order.goodsId);
      if (item) lives.set(sn, new OrderLife(order, payments.get(sn) ?? [], item.nowMs));
    }
    const results = jobs.map(({ sn, command }) => {
      const life = lives.get(sn);
      return life && { ruling: life.apply(command), order: life.snapshot() };
    });
    return { results, followUps: await this.store(tx, goods, [...lives.values()]) };
  }

  private async store(tx: Sql, goods: Map<number, Goods>, lives: OrderLife[]) {
    const ordersOf = (some: OrderLife[]): Order[] => some.map(({ order }) => order);
    const changed = lives.filter(({ events, newPayments }) => events.length || newPayments.length);
    const moved = changed.filter(({ order, statusBefore }) => order.status !== statusBefore);
    const followUps = [...groupBy(moved, ({ order }) => order.goodsId)].map(([goodsId, group]) =>
      account(goods.get(goodsId)!, group),
    );
    const newPayments = changed.flatMap((life) => life.newPayments);
    const events = changed.flatMap((life) => life.events);
    await updateOrders(tx, ordersOf(changed));
    await insertPayments(tx, newPayments);
    await releaseUnits(tx, goods, ordersOf(moved.filter(isReleased)));
    if (moved.length > 0) await saveCounters(tx, [...goods.values()]);
    await this.events.add(tx, events);
    return followUps;
  }
}

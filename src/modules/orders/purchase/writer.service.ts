import { Injectable } from '@nestjs/common';
import type { Sql } from '../../../platform/database/pipeline.js';
import { Database } from '../../../platform/database/database.js';
import { metrics } from '../../../platform/metrics.js';
import { Inventory, type FollowUp, type Reservation } from '../../inventory/index.js';
import { addUnits, readUnits, underLimit } from '../ledger/buyer.queries.js';
import { saveCounters } from '../ledger/goods.queries.js';
import { Lanes, type Ledger, type Work } from '../ledger/lanes.js';
import type { Order } from '../ledger/order.entity.js';
import { insertOrders } from '../ledger/order.queries.js';
import { OrderEvents } from '../order-events.service.js';
import { admit, wasWrittenAs } from './admission.js';

/** The order that a reservation's sn now has, or `stale` if the item was reloaded meanwhile. */
export type Written = Order | 'stale';

/**
 * A crowd written in one batch would leave this process idle while MySQL works, and the other way
 * round. In thirds, both are busy. Below 64, each transaction's own cost would outweigh that.
 */
const maxSize = (waiting: number): number => Math.min(Math.max(64, Math.ceil(waiting / 3)), 1_000);

/** The one writer of orders: for waiting buyers, for those who poll, and for dead replicas. */
@Injectable()
export class Writer {
  private readonly lanes: Lanes<Reservation, Written>;

  constructor(
    database: Database,
    inventory: Inventory,
    private readonly events: OrderEvents,
  ) {
    this.lanes = new Lanes(database, inventory, this.record.bind(this), {
      hopeful: true,
      maxSize,
    });
  }

  /** Resolves after the commit. Safe to repeat; after a failure the reservation is still queued. */
  write(reservation: Reservation): Promise<Written> {
    return this.lanes.add(reservation);
  }

  private async record(
    tx: Sql,
    { goods, orders, hopeful }: Ledger,
    batch: Reservation[],
  ): Promise<Work<Written>> {
    // The gate is nearly always right. When it is not, the unique sn or `addUnits` fails the try.
    const units = await readUnits(tx, hopeful ? [] : underLimit(goods, batch));

    const fresh: Order[] = [];
    const settled = new Map<number, NonNullable<FollowUp['settled']>>();
    const seen = new Set<string>();
    const results = batch.map((reservation): Written => {
      const item = goods.get(reservation.goodsId);
      let order = orders.get(reservation.sn);
      if (item?.epoch !== reservation.epoch) return order ?? 'stale';
      if (!order) {
        order = admit(item, reservation, units);
        orders.set(order.sn, order);
        fresh.push(order);
      }
      if (!seen.has(order.sn)) {
        seen.add(order.sn);
        const kept = order.payByMs === null ? 'sold' : 'held';
        if (!settled.has(item.id)) settled.set(item.id, new Map());
        settled
          .get(item.id)!
          .set(reservation, wasWrittenAs(reservation, order) ? kept : 'returned');
      }
      return order;
    });

    const live = fresh.filter(({ status }) => status !== 'rejected');
    await insertOrders(tx, fresh);
    await addUnits(tx, goods, live);
    if (live.length > 0) await saveCounters(tx, [...goods.values()]);
    await this.events.add(
      tx,
      fresh.map((order) => ({ order })),
    );
    if (batch.length > 0) metrics.writeBatchSize.observe(batch.length);
    return { results, followUps: [...settled].map(([goodsId, settled]) => ({ goodsId, settled })) };
  }
}

import type { EntityManager } from 'typeorm';
import { sum } from '../../../platform/collections.js';
import type { Inventory, Reservation, Rules, Shelf } from '../../inventory/index.js';
import type { Goods } from '../ledger/goods.entity.js';
import { readOrders } from '../ledger/order.queries.js';
import { wasWrittenAs } from '../purchase/admission.js';

/** One item in both stores. */
export interface Books {
  shelf: Shelf;
  /** Reservations that are written, but still in the queue. */
  unsettled: Reservation[];
  /** Units that are reserved and not written. */
  queued: number;
  /** Whether Redis offers exactly what MySQL has left. */
  agree: boolean;
}

export const rulesOf = (item: Goods): Rules => ({
  startsAt: item.startsAtMs,
  endsAt: item.endsAtMs,
  limit: item.perUserLimit,
  paused: item.paused,
  holds: item.paymentWindowSeconds !== null,
});

/** Whether Redis holds the load that MySQL last made, whole. */
export const isLoaded = (item: Goods, shelf: Shelf): boolean =>
  shelf.intact && shelf.epoch === item.epoch;

/** Whether the sale is over for good, unless an admin opens it again. */
export const isOver = (item: Goods, shelf: Shelf): boolean =>
  item.endsAtMs !== null && shelf.nowMs >= item.endsAtMs && item.held === 0 && shelf.entries === 0;

/** Compares the stores. `tx` must hold the item's row, so that only reserving goes on meanwhile. */
export async function compare(
  tx: EntityManager,
  inventory: Inventory,
  item: Goods,
): Promise<Books> {
  const { shelf, reservations } = await inventory.readQueue(item.id);
  const sns = reservations.map(({ sn }) => sn);
  const orders = await readOrders(tx, sns);
  const unsettled = reservations.filter((one) => wasWrittenAs(one, orders.get(one.sn)));
  const unsettledHolds = unsettled.filter(({ sn }) => orders.get(sn)?.payByMs !== null);
  const units = (some: Reservation[]): number => sum(some, ({ quantity }) => quantity);
  const agree =
    isLoaded(item, shelf) &&
    shelf.version === item.version &&
    shelf.avail - units(unsettled) === item.stockAvail &&
    shelf.held + units(unsettledHolds) === item.held &&
    shelf.queued === units(reservations);
  return { shelf, unsettled, queued: units(reservations) - units(unsettled), agree };
}

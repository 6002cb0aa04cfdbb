import type { Reservation } from '../../inventory/index.js';
import { buyerKey } from '../ledger/buyer.queries.js';
import type { GoodsRow } from '../ledger/goods.queries.js';
import type { Order, Rejection } from '../ledger/order.entity.js';

/** Counts the units against the item and the buyer, or says why they do not fit. */
function take(item: GoodsRow, wanted: Reservation, units: Map<string, number>): Rejection | null {
  if (item.stockAvail === 0) return 'sold_out';
  if (item.stockAvail < wanted.quantity) return 'insufficient_stock';
  if (item.perUserLimit !== null) {
    const total = (units.get(buyerKey(wanted)) ?? 0) + wanted.quantity;
    if (total > item.perUserLimit) return 'limit_reached';
    units.set(buyerKey(wanted), total);
  }
  item.stockAvail -= wanted.quantity;
  return null;
}

/**
 * Judges a reservation against the locked row, which has the last word whatever Redis said, and
 * updates the row's counters and `units` in memory. A rejection is an order too, so that the
 * reservation has the same outcome however often it is delivered.
 */
export function admit(item: GoodsRow, reservation: Reservation, units: Map<string, number>): Order {
  const rejectionCode = take(item, reservation, units);
  const windowSeconds = rejectionCode ? null : item.paymentWindowSeconds;
  if (windowSeconds) item.held += reservation.quantity;
  return {
    sn: reservation.sn,
    goodsId: item.id,
    userId: reservation.userId,
    quantity: reservation.quantity,
    status: rejectionCode ? 'rejected' : windowSeconds ? 'pending_payment' : 'confirmed',
    rejectionCode,
    rank: rejectionCode ? null : ++item.lastRank,
    sku: item.sku,
    unitPrice: item.unitPrice,
    currency: item.currency,
    reservedAtMs: reservation.reservedAtMs,
    createAt: Math.floor(item.nowMs / 1000),
    createMs: item.nowMs % 1000,
    payByMs: windowSeconds ? item.nowMs + windowSeconds * 1000 : null,
    paidAtMs: null,
    version: 1,
  };
}

/** Whether the order took this reservation's units, and is not a rejection or an earlier try. */
export const wasWrittenAs = (reservation: Reservation, order: Order | undefined): boolean =>
  order?.reservedAtMs === reservation.reservedAtMs && order.status !== 'rejected';

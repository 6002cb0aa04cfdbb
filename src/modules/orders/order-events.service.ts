import { Injectable } from '@nestjs/common';
import type { Sql } from '../../platform/database/pipeline.js';
import { Outbox } from '../webhooks/index.js';
import type { Order } from './ledger/order.entity.js';
import type { Payment } from './ledger/payment.queries.js';
import { readSubs } from './ledger/sub.queries.js';
import { toAdminView, toOrderView } from './order.dto.js';

/** An order as it stood after one change. */
export interface OrderEvent {
  order: Order;
  payments?: Payment[];
  /** Names a payment to refund. Without it, the event is that of the order's status. */
  refundOf?: string;
}

@Injectable()
export class OrderEvents {
  constructor(private readonly outbox: Outbox) {}

  /** Adds the events to the transaction that caused them. */
  async add(tx: Sql, events: OrderEvent[]): Promise<void> {
    if (!this.outbox.enabled || events.length === 0) return;
    const userIds = events.map(({ order }) => order.userId);
    const subs = await readSubs(tx, userIds);
    const messages = events.map(({ order, payments, refundOf }) => ({
      type: refundOf === undefined ? `order.${order.status}` : 'payment.refund_due',
      data: {
        order: toAdminView(toOrderView(order), order.userId, subs.get(order.userId), payments),
        version: order.version,
        paymentId: refundOf,
      },
    }));
    await this.outbox.add(tx, messages);
  }
}

import { LIVE, type Order, type Status } from '../ledger/order.entity.js';
import type { Payment } from '../ledger/payment.queries.js';
import type { OrderEvent } from '../order-events.service.js';

export type Action = 'pay' | 'expire' | 'buyer_cancel' | 'admin_cancel';

/** Every way in which an order's status can change. */
const NEXT: Partial<Record<Status, Partial<Record<Action, Status>>>> = {
  pending_payment: {
    pay: 'confirmed',
    expire: 'expired',
    buyer_cancel: 'cancelled',
    admin_cancel: 'cancelled',
  },
  confirmed: { admin_cancel: 'cancelled' },
};

export type Command = { action: 'pay'; paymentId: string } | { action: Exclude<Action, 'pay'> };

export type Ruling = 'done' | 'invalid_state' | 'refund_due';

/** One order's changes within a transaction, made in memory. */
export class OrderLife {
  readonly statusBefore: Status;
  readonly events: OrderEvent[] = [];
  readonly newPayments: Payment[] = [];

  constructor(
    readonly order: Order,
    private readonly payments: Payment[],
    private readonly nowMs: number,
  ) {
    this.statusBefore = order.status;
  }

  apply(command: Command): Ruling {
    // The deadline decides, not whether the expiry pass got here first.
    if (this.nowMs >= (this.order.payByMs ?? Infinity)) this.move('expire');
    if (command.action === 'expire') return 'done';
    if (command.action === 'pay') return this.pay(command.paymentId);
    if (this.move(command.action)) {
      const paid = this.payments.find(({ accepted }) => accepted);
      if (paid) this.announce(paid.paymentId);
    }
    // A repeated cancel gets the first one's answer.
    return this.order.status === 'cancelled' ? 'done' : 'invalid_state';
  }

  /** The order as it stands, unaffected by later commands. */
  snapshot(): Order {
    return Object.assign({}, this.order);
  }

  private pay(paymentId: string): Ruling {
    const { order, payments, nowMs } = this;
    let payment = payments.find((earlier) => earlier.paymentId === paymentId);
    if (!payment) {
      // An order without a payment window is confirmed already, and takes one payment too.
      const accepted = LIVE.includes(order.status) && order.paidAtMs === null;
      payment = { sn: order.sn, paymentId, accepted, receivedAtMs: nowMs };
      payments.push(payment);
      this.newPayments.push(payment);
      if (accepted) {
        order.paidAtMs = nowMs;
        this.move('pay');
      } else {
        this.announce(paymentId);
      }
    }
    return payment.accepted ? 'done' : 'refund_due';
  }

  private move(action: Action): boolean {
    const next = NEXT[this.order.status]?.[action];
    if (!next) return false;
    this.order.status = next;
    this.announce();
    return true;
  }

  private announce(refundOf?: string): void {
    this.order.version++;
    this.events.push({ order: this.snapshot(), payments: [...this.payments], refundOf });
  }
}

import { z } from 'zod';
import type { Reservation } from '../inventory/index.js';
import { REJECTIONS, STATUSES, type Order } from './ledger/order.entity.js';
import type { Payment } from './ledger/payment.queries.js';
import { isoTime, timeSchema } from './time.js';

export const snParam = z
  .string()
  .trim()
  .toLowerCase()
  .meta({ example: 's000001a3f09c4e7b2d48615fe0c97d' });

export const orderSchema = z.object({
  sn: snParam,
  goodsId: z.int().meta({ example: 1 }),
  sku: z.string().nullable().meta({ example: 'HP-01' }),
  quantity: z.int().meta({ example: 2 }),
  unitPrice: z.int().nullable().meta({ example: 4900 }),
  amount: z.int().nullable().meta({ example: 9800, description: 'In minor units.' }),
  currency: z.string().nullable().meta({ example: 'USD' }),
  status: z.enum(['queued', ...STATUSES]).meta({ example: 'pending_payment' }),
  rejectionCode: z.enum(REJECTIONS).nullable().meta({ example: null }),
  rank: z.int().nullable().meta({ example: 1, description: "1 for the item's first order." }),
  reservedAt: timeSchema,
  createdAt: timeSchema.nullable(),
  payBy: timeSchema.nullable(),
  paidAt: timeSchema.nullable(),
});
export type OrderView = z.infer<typeof orderSchema>;

const paymentId = z.string().meta({ example: 'pay_3Mq8' });

export const adminOrderSchema = orderSchema.extend({
  userId: z.int().meta({ example: 7 }),
  sub: z.string().nullable().meta({ example: 'customer-42' }),
  paymentId: paymentId.nullable(),
  payments: z.array(z.object({ paymentId, receivedAt: timeSchema, refundDue: z.boolean() })),
});
export type AdminOrderView = z.infer<typeof adminOrderSchema>;

export function toOrderView(order: Order): OrderView {
  return {
    sn: order.sn,
    goodsId: order.goodsId,
    sku: order.sku,
    quantity: order.quantity,
    unitPrice: order.unitPrice,
    amount: order.unitPrice === null ? null : order.unitPrice * order.quantity,
    currency: order.currency,
    status: order.status,
    rejectionCode: order.rejectionCode,
    rank: order.rank,
    reservedAt: isoTime(order.reservedAtMs),
    createdAt: isoTime(order.createAt * 1000 + order.createMs),
    payBy: isoTime(order.payByMs),
    paidAt: isoTime(order.paidAtMs),
  };
}

/** Price, rank and deadline are decided when the order is written. */
export function toQueuedView({ sn, goodsId, quantity, reservedAtMs }: Reservation): OrderView {
  return {
    sn,
    goodsId,
    sku: null,
    quantity,
    unitPrice: null,
    amount: null,
    currency: null,
    status: 'queued',
    rejectionCode: null,
    rank: null,
    reservedAt: isoTime(reservedAtMs),
    createdAt: null,
    payBy: null,
    paidAt: null,
  };
}

export function toAdminView(
  view: OrderView,
  userId: number,
  sub: string | undefined,
  payments: Payment[] = [],
): AdminOrderView {
  return Object.assign(view, {
    userId,
    sub: sub ?? null,
    paymentId: payments.find(({ accepted }) => accepted)?.paymentId ?? null,
    payments: payments.map(({ paymentId, receivedAtMs, accepted }) => ({
      paymentId,
      receivedAt: isoTime(receivedAtMs),
      refundDue: !accepted || view.status === 'cancelled',
    })),
  });
}

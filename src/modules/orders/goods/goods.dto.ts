import { z } from 'zod';
import { body, line, positiveParam } from '../../../platform/http/validation.js';
import type { Shelf } from '../../inventory/index.js';
import type { Goods } from '../ledger/goods.entity.js';
import type { GoodsRow } from '../ledger/goods.queries.js';
import { isoTime, timeInput, timeSchema } from '../time.js';

export const MAX_STOCK = 1_000_000;

export const goodsIdParam = positiveParam();

const title = line(255).meta({ example: 'Wireless headphones' });

/** Null, like leaving one out of a new item, means none. */
const settings = {
  sku: line(128).nullish().meta({ example: 'HP-01' }),
  startsAt: timeInput.nullish(),
  endsAt: timeInput.nullish().meta({ example: '2030-11-11T21:00:00+08:00' }),
  perUserLimit: z.int().min(1).max(MAX_STOCK).nullish().meta({ example: 2 }),
  paymentWindowSeconds: z.int().min(1).max(2_592_000).nullish().meta({ example: 600 }),
  // The price of the largest quantity is still an exact number.
  unitPrice: z.int().min(0).max(1e12).nullish().meta({ example: 4900 }),
  currency: z
    .string()
    .trim()
    .regex(/^[A-Za-z]{3}$/, 'must be a three-letter code, such as USD')
    .toUpperCase()
    .nullish()
    .meta({ example: 'USD' }),
  paused: z.boolean().optional().meta({ example: false }),
};

export const createGoodsSchema = body({
  title,
  stock: z.int().min(0).max(MAX_STOCK).meta({ example: 100 }),
  ...settings,
});
export type CreateGoods = z.infer<typeof createGoodsSchema>;

export const editGoodsSchema = body({ title: title.optional(), ...settings });
export type EditGoods = z.infer<typeof editGoodsSchema>;

export const stockChangeSchema = body({
  delta: z
    .int()
    .min(-MAX_STOCK)
    .max(MAX_STOCK)
    .refine((delta) => delta !== 0, 'must not be 0')
    .meta({ example: 50 }),
});

/** The columns that a request sets, without those that it left out. */
export function toColumns({ startsAt, endsAt, ...rest }: EditGoods): Partial<Goods> {
  const columns = { ...rest, startsAtMs: startsAt, endsAtMs: endsAt };
  return Object.fromEntries(Object.entries(columns).filter(([, value]) => value !== undefined));
}

export const goodsSchema = z.object({
  id: z.int().meta({ example: 1 }),
  title: z.string().meta({ example: 'Wireless headphones' }),
  sku: z.string().nullable().meta({ example: 'HP-01' }),
  stock: z.int().meta({ example: 100, description: 'All units put on sale.' }),
  available: z.int().meta({ example: 58, description: 'Units that no buyer has taken.' }),
  held: z.int().meta({ example: 12, description: 'Units awaiting payment.' }),
  queued: z.int().meta({ example: 2, description: 'Units reserved and not yet written.' }),
  mayReturn: z.boolean().meta({ example: true, description: 'Held units may go on sale again.' }),
  state: z.enum(['upcoming', 'open', 'paused', 'sold_out', 'ended']).meta({ example: 'open' }),
  paused: z.boolean().meta({ example: false }),
  startsAt: timeSchema.nullable(),
  endsAt: timeSchema.nullable(),
  perUserLimit: z.int().nullable().meta({ example: 2 }),
  paymentWindowSeconds: z.int().nullable().meta({ example: 600 }),
  unitPrice: z.int().nullable().meta({ example: 4900 }),
  currency: z.string().nullable().meta({ example: 'USD' }),
  serverTime: timeSchema,
});
export type GoodsView = z.infer<typeof goodsSchema>;

function stateOf(item: Goods, available: number, nowMs: number): GoodsView['state'] {
  if (item.endsAtMs !== null && nowMs >= item.endsAtMs) return 'ended';
  if (item.startsAtMs !== null && nowMs < item.startsAtMs) return 'upcoming';
  if (item.paused) return 'paused';
  return available === 0 ? 'sold_out' : 'open';
}

/** Shows what the gate would say, or MySQL's figures while Redis does not have the item. */
export function toGoodsView(item: GoodsRow, shelf: Shelf | undefined): GoodsView {
  const loaded = shelf?.intact ? shelf : undefined;
  const available = loaded?.tokens ?? item.stockAvail;
  const nowMs = shelf?.nowMs ?? item.nowMs;
  const queued = loaded?.queued ?? 0;
  const soonHeld = item.paymentWindowSeconds === null ? 0 : queued;
  const state = stateOf(item, available, nowMs);
  return {
    id: item.id,
    title: item.title,
    sku: item.sku,
    stock: item.stock,
    available,
    held: item.held,
    queued,
    mayReturn: item.held + soonHeld > 0 && state !== 'ended',
    state,
    paused: item.paused,
    startsAt: isoTime(item.startsAtMs),
    endsAt: isoTime(item.endsAtMs),
    perUserLimit: item.perUserLimit,
    paymentWindowSeconds: item.paymentWindowSeconds,
    unitPrice: item.unitPrice,
    currency: item.currency,
    serverTime: isoTime(nowMs),
  };
}

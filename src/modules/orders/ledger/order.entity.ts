import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

export const STATUSES = [
  'pending_payment',
  'confirmed',
  'cancelled',
  'expired',
  'rejected',
] as const;
export type Status = (typeof STATUSES)[number];

/** The statuses in which an order takes units from the stock. */
export const LIVE: readonly Status[] = ['pending_payment', 'confirmed'];

export const REJECTIONS = ['sold_out', 'insufficient_stock', 'limit_reached'] as const;
export type Rejection = (typeof REJECTIONS)[number];

@Entity('sec_order')
export class Order {
  /** Orders the lists. An order that was just written has not read it back. */
  @PrimaryGeneratedColumn({ type: 'bigint' })
  id?: number;

  @Column('varchar')
  sn!: string;

  @Column('int', { name: 'goods_id' })
  goodsId!: number;

  @Column('int', { name: 'user_id' })
  userId!: number;

  @Column('int', { name: 'num' })
  quantity!: number;

  @Column('varchar')
  status!: Status;

  @Column('varchar', { name: 'rejection_code', nullable: true })
  rejectionCode!: Rejection | null;

  @Column('bigint', { name: 'sale_rank', nullable: true })
  rank!: number | null;

  @Column('varchar', { nullable: true })
  sku!: string | null;

  @Column('bigint', { name: 'unit_price', nullable: true })
  unitPrice!: number | null;

  @Column('char', { nullable: true })
  currency!: string | null;

  @Column('bigint', { name: 'reserved_at_ms' })
  reservedAtMs!: number;

  /** Unix seconds. */
  @Column('bigint', { name: 'create_at' })
  createAt!: number;

  /** Milliseconds past `createAt`. */
  @Column('smallint', { name: 'create_ms' })
  createMs!: number;

  @Column('bigint', { name: 'pay_by_ms', nullable: true })
  payByMs!: number | null;

  @Column('bigint', { name: 'paid_at_ms', nullable: true })
  paidAtMs!: number | null;

  /** Rises with each event of this order. */
  @Column('int')
  version!: number;
}

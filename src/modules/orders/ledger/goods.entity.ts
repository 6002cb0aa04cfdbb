import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('sec_goods')
export class Goods {
  @PrimaryGeneratedColumn()
  id!: number;

  @Column('varchar')
  title!: string;

  @Column('varchar', { nullable: true })
  sku!: string | null;

  /** Units put on sale. Always `stockAvail` plus the units in live orders. */
  @Column('int')
  stock!: number;

  @Column('int', { name: 'stock_avail' })
  stockAvail!: number;

  /** Units in orders that await payment. */
  @Column('int', { default: 0 })
  held!: number;

  @Column('bigint', { name: 'last_rank', default: 0 })
  lastRank!: number;

  @Column('bigint', { name: 'starts_at_ms', nullable: true })
  startsAtMs!: number | null;

  @Column('bigint', { name: 'ends_at_ms', nullable: true })
  endsAtMs!: number | null;

  @Column('boolean', { default: false })
  paused!: boolean;

  @Column('int', { name: 'per_user_limit', nullable: true })
  perUserLimit!: number | null;

  @Column('int', { name: 'payment_window_seconds', nullable: true })
  paymentWindowSeconds!: number | null;

  @Column('bigint', { name: 'unit_price', nullable: true })
  unitPrice!: number | null;

  @Column('char', { nullable: true })
  currency!: string | null;

  /** Counts the changes that Redis must follow, other than new orders, which its queue tracks. */
  @Column('bigint', { default: 0 })
  version!: number;

  /** Names the current load into Redis. Reservations read under another are not written. */
  @Column('varchar', { default: '' })
  epoch!: string;

  /** Ended, with nothing queued or held, and removed from Redis. */
  @Column('boolean', { default: false })
  finished!: boolean;
}

import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

export const EVENT_STATUSES = ['pending', 'failed'] as const;
export type EventStatus = (typeof EVENT_STATUSES)[number];

/** An event that the shop has not yet acknowledged. Delivery deletes the row. */
@Entity('sec_event')
export class WebhookEvent {
  @PrimaryGeneratedColumn({ type: 'bigint' })
  id!: number;

  /** Random, because row ids come round again in a database restored from a backup. */
  @Column('varchar', { name: 'webhook_id' })
  webhookId!: string;

  @Column('varchar')
  type!: string;

  /** JSON, kept as text so that every attempt sends the same bytes. */
  @Column('text')
  data!: string;

  @Column('varchar')
  status!: EventStatus;

  @Column('int')
  attempts!: number;

  @Column('varchar', { name: 'last_error', nullable: true })
  lastError!: string | null;

  @Column('bigint', { name: 'created_at_ms' })
  createdAtMs!: number;

  /** The next attempt, or the end of the lease during one. Null once retries are used up. */
  @Column('bigint', { name: 'due_at_ms', nullable: true })
  dueAtMs!: number | null;
}

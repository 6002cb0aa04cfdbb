import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';

export const registry = new Registry();
const registers = [registry];

/** What the modules measure about their own work. */
export const metrics = {
  writeBatchSize: new Histogram({
    name: 'seckill_write_batch_size',
    help: 'Reservations written in one MySQL transaction.',
    buckets: exponentialBuckets(1, 2, 10),
    registers,
  }),
  queueAge: new Gauge({
    name: 'seckill_queue_age_seconds',
    help: "Age of the oldest overdue reservation that this replica's last sweep found.",
    registers,
  }),
  repairs: new Counter({
    name: 'seckill_repairs_total',
    help: 'Times an item was loaded into Redis from MySQL, by what became of it.',
    labelNames: ['kind'],
    registers,
  }),
  lockWait: new Histogram({
    name: 'seckill_lock_wait_seconds',
    help: 'Time from asking for a lock to being granted it.',
    buckets: exponentialBuckets(0.001, 4, 8),
    registers,
  }),
  webhookBacklog: new Gauge({
    name: 'seckill_webhook_backlog',
    help: 'Webhook events not delivered, by status.',
    labelNames: ['status'],
    registers,
  }),
};

import { Injectable } from '@nestjs/common';
import { metrics } from '../../platform/metrics.js';
import { Periodic } from '../../platform/periodic.js';
import { EVENT_STATUSES } from './event.entity.js';
import { EventRepository } from './event.repository.js';

/** An exact count reads every row, so the longer the backlog, the less often it is counted. */
const ROWS_COUNTED_PER_MS = 30;
const REST_AFTER_FAILURE_MS = 30_000;

/** Keeps the backlog gauge up to date. */
@Injectable()
export class BacklogWorker extends Periodic {
  private restUntil = 0;

  constructor(private readonly events: EventRepository) {
    super(1_000);
  }

  async pass(): Promise<boolean> {
    const now = performance.now();
    if (now < this.restUntil) return false;
    this.restUntil = now + REST_AFTER_FAILURE_MS;
    let rows = 0;
    for (const status of EVENT_STATUSES) {
      const count = await this.events.count(status);
      metrics.webhookBacklog.set({ status }, count);
      rows += count;
    }
    this.restUntil = now + rows / ROWS_COUNTED_PER_MS;
    return false;
  }
}

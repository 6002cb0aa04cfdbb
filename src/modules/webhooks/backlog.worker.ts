import { Injectable } from '@nestjs/common';
import { metrics } from '../../platform/metrics.js';
import { Periodic } from '../../platform/periodic.js';
import { EVENT_STATUSES } from './event.entity.js';
import { EventRepository } from './event.repository.js';

/** An exact count costs as much as the backlog is long, so a slow one is followed by a long rest. */
const REST_PER_COUNTING_MS = 100;
const LONGEST_REST_MS = 60_000;

/** Keeps the backlog gauge up to date. */
@Injectable()
export class BacklogWorker extends Periodic {
  private restUntil = 0;

  constructor(private readonly events: EventRepository) {
    super(1_000);
  }

  async pass(): Promise<boolean> {
    const started = performance.now();
    if (started < this.restUntil) return false;
    try {
      for (const status of EVENT_STATUSES) {
        metrics.webhookBacklog.set({ status }, await this.events.count(status));
      }
    } finally {
      const now = performance.now();
      this.restUntil = now + Math.min((now - started) * REST_PER_COUNTING_MS, LONGEST_REST_MS);
    }
    return false;
  }
}

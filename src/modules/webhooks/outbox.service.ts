import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { Sql } from '../../platform/database/pipeline.js';
import { Config } from '../../config/index.js';

export interface NewEvent {
  type: string;
  data: object;
}

/** Records events in the transaction that causes them, so that both commit or neither does. */
@Injectable()
export class Outbox {
  /** Lets a caller skip building events that `add` would drop. */
  readonly enabled: boolean;

  constructor(config: Config) {
    this.enabled = config.webhook !== undefined;
  }

  async add(tx: Sql, events: NewEvent[]): Promise<void> {
    if (!this.enabled || events.length === 0) return;
    const rows = events.map(({ type, data }) => [
      `evt_${randomUUID()}`,
      type,
      JSON.stringify(data),
    ]);
    await tx.query('INSERT INTO sec_event (webhook_id, type, data) VALUES ?', [rows]);
  }
}

import { Injectable } from '@nestjs/common';
import { Redis } from 'ioredis';
import { Database } from '../../../platform/database/database.js';
import { metrics } from '../../../platform/metrics.js';
import { Periodic } from '../../../platform/periodic.js';
import { SessionService } from '../../sessions/index.js';

type Store = 'mysql' | 'redis' | 'sessions';

const CHECK_EVERY_MS = 2_000;
const MYSQL_LIMIT_MS = 1_500;

/** Checks the data stores in the background, so that no health check waits for one or loads it. */
@Injectable()
export class StoreProbe extends Periodic {
  /** A replica starts only once it has reached all three. */
  readonly states: Record<Store, 'up' | 'down'> = { mysql: 'up', redis: 'up', sessions: 'up' };

  constructor(
    private readonly database: Database,
    private readonly redis: Redis,
    private readonly sessions: SessionService,
  ) {
    super(CHECK_EVERY_MS);
  }

  async pass(): Promise<boolean> {
    const query = this.database.run((db) => db.query('SELECT 1'), MYSQL_LIMIT_MS);
    await Promise.all([
      this.record('mysql', query),
      this.record('redis', this.redis.ping()),
      this.record('sessions', this.sessions.ping()),
    ]);
    return false;
  }

  private async record(store: Store, check: Promise<unknown>): Promise<void> {
    const state = await check.then(
      () => 'up' as const,
      () => 'down' as const,
    );
    if (state !== this.states[store]) {
      this.logger[state === 'up' ? 'log' : 'warn'](`The ${store} store is ${state}`);
    }
    this.states[store] = state;
    metrics.storeUp.set({ store }, Number(state === 'up'));
  }
}

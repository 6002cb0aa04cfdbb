import { Injectable } from '@nestjs/common';
import { Database } from '../../../platform/database/database.js';
import { Periodic } from '../../../platform/periodic.js';
import { LockService } from '../../locking/index.js';
import { overdueHolds } from '../ledger/order.queries.js';
import { goodsIdOf } from '../ledger/sn.js';
import { Lifecycle } from './lifecycle.service.js';

const PASS_SIZE = 2_000;

/** Puts the units of unpaid orders back on sale. */
@Injectable()
export class ExpiryJob extends Periodic {
  constructor(
    private readonly database: Database,
    private readonly locks: LockService,
    private readonly lifecycle: Lifecycle,
  ) {
    super(400);
  }

  async pass(): Promise<boolean> {
    const sns = await this.database.run((db) => overdueHolds(db, PASS_SIZE));
    if (sns.length === 0) return false;
    const expired = await this.locks.tryWithLock('expiry', () => this.expire(sns), {
      ttlMs: 1_500,
    });
    return expired === PASS_SIZE;
  }

  private async expire(sns: string[]): Promise<number> {
    const outcomes = await Promise.all(
      sns.map((sn) =>
        this.lifecycle.apply({ goodsId: goodsIdOf(sn) ?? 0, sn }, { action: 'expire' }),
      ),
    );
    return outcomes.filter(Boolean).length;
  }
}

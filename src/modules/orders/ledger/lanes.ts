import { Logger } from '@nestjs/common';
import type { Sql } from '../../../platform/database/pipeline.js';
import { Batcher, type BatchLimits } from '../../../platform/batcher.js';
import { isDataError, isDuplicate, type Database } from '../../../platform/database/database.js';
import { reportTrouble } from '../../../platform/trouble.js';
import type { FollowUp, Inventory } from '../../inventory/index.js';
import { readGoods, type GoodsRow } from './goods.queries.js';
import type { Order } from './order.entity.js';
import { readOrders } from './order.queries.js';

export interface Work<Result> {
  /** One for each job, in order. */
  results: Result[];
  followUps: FollowUp[];
}

/** What a batch is about, as it stands with the items' rows locked. Only what exists is there. */
export interface Ledger {
  goods: Map<number, GoodsRow>;
  orders: Map<string, Order>;
}

export type Step<Job, Result> = (tx: Sql, ledger: Ledger, jobs: Job[]) => Promise<Work<Result>>;

export interface LaneOptions extends BatchLimits {
  /** For a step that inserts every order it is not given: the unique key saves looking first. */
  expectNew: boolean;
}

const logger = new Logger('Ledger');

/** Tells Redis what was committed. If that fails, the periodic check finds the difference. */
export const followUp = (inventory: Inventory, followUps: FollowUp[]): Promise<void> =>
  inventory.apply(followUps).catch((error) => reportTrouble(logger, 'Redis fell behind', error));

const freesTokens = ({ change, settled }: FollowUp): boolean =>
  change !== undefined || [...(settled?.values() ?? [])].includes('returned');

/**
 * Runs jobs in batches, one transaction for each, across items. The quick lane skips rows that
 * another transaction holds and passes their jobs to the patient lane, so that one stuck item does
 * not stop the others.
 */
export class Lanes<Job extends { goodsId: number; sn: string }, Result> {
  private readonly quick: Batcher<Job, Result>;
  private readonly patient: Batcher<Job, Result>;
  /** Jobs in the patient lane, by item. New ones join them, and so keep their order. */
  private readonly contended = new Map<number, number>();

  constructor(
    private readonly database: Database,
    private readonly inventory: Inventory,
    private readonly step: Step<Job, Result>,
    private readonly options: LaneOptions,
  ) {
    this.quick = new Batcher((jobs) => this.commit(jobs, 'quick'), options);
    this.patient = new Batcher((jobs) => this.commit(jobs, 'patient'), options);
  }

  add(job: Job): Promise<Result> {
    return this.contended.has(job.goodsId) ? this.wait(job) : this.quick.add(job);
  }

  private async wait(job: Job): Promise<Result> {
    const { contended } = this;
    contended.set(job.goodsId, (contended.get(job.goodsId) ?? 0) + 1);
    try {
      return await this.patient.add(job);
    } finally {
      const left = contended.get(job.goodsId)! - 1;
      if (left === 0) contended.delete(job.goodsId);
      else contended.set(job.goodsId, left);
    }
  }

  private async commit(
    jobs: Job[],
    lane: 'quick' | 'patient',
  ): Promise<(Result | Promise<Result>)[]> {
    try {
      const { expectNew } = this.options;
      return await this.commitTogether(jobs, lane, expectNew).catch((error: unknown) => {
        if (expectNew && isDuplicate(error)) return this.commitTogether(jobs, lane, false);
        throw error;
      });
    } catch (error) {
      if (!isDataError(error)) throw error;
      // Halving the batch finds the job at fault and lets the others through.
      if (jobs.length === 1) return [handled(Promise.reject(error))];
      const middle = jobs.length >> 1;
      const first = await this.commit(jobs.slice(0, middle), lane);
      return first.concat(await this.commit(jobs.slice(middle), lane));
    }
  }

  private async commitTogether(jobs: Job[], lane: 'quick' | 'patient', expectNew: boolean) {
    const ids = jobs.map(({ goodsId }) => goodsId);
    const sns = expectNew ? [] : jobs.map(({ sn }) => sn);
    const lock = lane === 'quick' ? 'FOR UPDATE SKIP LOCKED' : 'FOR UPDATE';
    const { taken, results, followUps } = await this.database.pipeline(async (tx) => {
      const [goods, orders] = await Promise.all([readGoods(tx, ids, lock), readOrders(tx, sns)]);
      const taken = (job: Job): boolean => lane === 'patient' || goods.has(job.goodsId);
      return { taken, ...(await this.step(tx, { goods, orders }, jobs.filter(taken))) };
    });
    const applied = followUp(this.inventory, followUps);
    // Whoever is told that units are free must find them on sale. Other answers need not wait.
    const afterRedis = followUps.some(freesTokens);
    let next = 0;
    return jobs.map((job) => {
      if (!taken(job)) return handled(this.wait(job));
      const result = results[next++]!;
      return afterRedis ? applied.then(() => result) : result;
    });
  }
}

/** A promise may fail before the rest of its batch is done and its caller is listening. */
function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

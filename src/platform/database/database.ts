import type { OnApplicationShutdown } from '@nestjs/common';
import type { Socket } from 'node:net';
import pLimit from 'p-limit';
import { QueryFailedError, type DataSource, type EntityManager } from 'typeorm';
import { withDeadline } from '../deadline.js';
import { Problem, unavailable } from '../problem.js';
import { MAX_WAITING, POOL_SIZE } from './data-source.js';
import { Pipeline, type Sql } from './pipeline.js';

const DEFAULT_DEADLINE_MS = 4_000;

type Work<T> = (db: EntityManager) => Promise<T>;

/** SQL for the database's clock, in Unix milliseconds. Sessions run in UTC. */
export const NOW_MS = 'CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)';

/**
 * Whether MySQL refused what a statement held: a bad value (SQLSTATE class 22), a constraint (23)
 * or a trigger (45). Any other failure says nothing about the statement.
 */
export function isDataError(error: unknown): error is QueryFailedError {
  if (!(error instanceof QueryFailedError)) return false;
  const { sqlState = '', code } = error.driverError as { sqlState?: string; code?: string };
  return /^(22|23|45)/.test(sqlState) || code === 'ER_CHECK_CONSTRAINT_VIOLATED';
}

export function isDuplicate(error: unknown): boolean {
  return isDataError(error) && (error.driverError as { code?: string }).code === 'ER_DUP_ENTRY';
}

/**
 * The way to MySQL. Each call gets a connection of its own and a deadline, and fails as
 * `unavailable` unless the data was at fault.
 */
export class Database implements OnApplicationShutdown {
  // A crowd that reads its orders must leave connections for the transactions that sell.
  private readonly turns = pLimit(POOL_SIZE / 2);

  constructor(private readonly source: DataSource) {}

  /** Runs statements that each commit by themselves. */
  run<T>(work: Work<T>, deadlineMs = DEFAULT_DEADLINE_MS): Promise<T> {
    if (this.turns.pendingCount >= MAX_WAITING) return Promise.reject(new Problem('busy'));
    return this.connected(work, deadlineMs, this.turns);
  }

  /** Runs one READ COMMITTED transaction. After `unavailable` it may or may not have committed. */
  transaction<T>(work: Work<T>, deadlineMs = DEFAULT_DEADLINE_MS): Promise<T> {
    return this.connected((db) => db.transaction(work), deadlineMs);
  }

  /** A transaction for hot paths. See Pipeline for how it differs. */
  pipeline<T>(work: (tx: Sql) => Promise<T>): Promise<T> {
    return this.connected((db) => Pipeline.run(db, work), DEFAULT_DEADLINE_MS);
  }

  private connected<T>(
    work: Work<T>,
    deadlineMs: number,
    schedule = (attempt: () => Promise<T>) => attempt(),
  ): Promise<T> {
    let socket: Socket | undefined;
    let late = false;
    const attempt = async (): Promise<T> => {
      const runner = this.source.createQueryRunner();
      try {
        if (!late)
          socket = ((await runner.connect().catch(unavailable)) as { stream: Socket }).stream;
        if (late) throw new Problem('unavailable');
        return await work(runner.manager);
      } catch (error) {
        throw error instanceof QueryFailedError && !isDataError(error) ? unavailable(error) : error;
      } finally {
        socket = undefined;
        await runner.release();
      }
    };
    return withDeadline(schedule(attempt), deadlineMs, () => {
      late = true;
      const error = new Error(`MySQL did not answer within ${deadlineMs} ms`);
      // Closing the connection rolls its transaction back and keeps it out of the pool.
      socket?.destroy(error);
      return unavailable(error);
    });
  }

  async onApplicationShutdown(): Promise<void> {
    // A frozen server never acknowledges the goodbye.
    await withDeadline(this.source.destroy(), 1_000, () => {});
  }
}

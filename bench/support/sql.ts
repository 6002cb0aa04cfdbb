import { setTimeout as sleep } from 'node:timers/promises';
import { query } from '../../test/support/index.js';

/** The first value of a query's first row. NULL gives 0. */
export async function scalar(url: string, statement: string, params?: unknown[]): Promise<number> {
  const [row] = (await query(url, statement, params)) as Record<string, unknown>[];
  return Number(Object.values(row!)[0]);
}

/** Waits until two readings in a row are the same. */
export async function untilSteady(read: () => Promise<number>, intervalMs = 50): Promise<void> {
  for (let before = NaN, now = await read(); now !== before; now = await read()) {
    before = now;
    await sleep(intervalMs);
  }
}

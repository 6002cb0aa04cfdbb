import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Calls `check` until it gives something truthy, and returns that. A throw counts as "not yet",
 * and the last one is what a timeout reports.
 */
export async function until<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 30_000, intervalMs = 50 } = {},
): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let failure: unknown = new Error(`Still not true after ${timeoutMs} ms: ${String(check)}`);
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      failure = error;
    }
    if (Date.now() > deadline) throw failure;
    await sleep(intervalMs);
  }
}

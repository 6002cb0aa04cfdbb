import type { Redis } from 'ioredis';

/** Give exactly one of `url`, `client` and `quorum`. */
export interface LockingOptions {
  url?: string;
  /** Lends its address and settings. It is never used, changed or closed. */
  client?: Redis;
  /** Three or more independent nodes, of which a majority must agree. */
  quorum?: readonly (string | Redis)[];
  /** Starts the name of every Redis key. Default: `lock:`. */
  keyPrefix?: string;
  /** Told, for each lock that is granted, how long its caller waited. */
  onWait?: (waitedMs: number) => void;
}

export type LockKeys = string | readonly string[];

export interface LockOptions {
  /** How long the lock outlasts a holder that died or stalled. Default: 10,000. */
  ttlMs?: number;
  /** How long to wait for the lock. Default: 5,000. */
  waitMs?: number;
  /** Ends the wait, with the signal's reason. It has no effect once the lock is granted. */
  signal?: AbortSignal;
}

export interface OptimisticOptions {
  /** Default: 30. */
  attempts?: number;
}

const DAY_MS = 86_400_000;
const MAX_KEYS = 1_000;
const MAX_KEY_LENGTH = 1_024;

export function inRange(name: string, value: number, min: number, max: number): number {
  if (typeof value === 'number' && value >= min && value <= max) return value;
  throw new RangeError(`${name} must be a number from ${min} to ${max}, not ${String(value)}`);
}

export function checkTimes({ ttlMs = 10_000, waitMs = 5_000 }: LockOptions) {
  return {
    ttlMs: Math.ceil(inRange('ttlMs', ttlMs, 50, DAY_MS)),
    waitMs: inRange('waitMs', waitMs, 0, DAY_MS),
  };
}

export function checkKey(key: unknown): string {
  if (typeof key === 'string' && key !== '' && key.length <= MAX_KEY_LENGTH) return key;
  const found = typeof key === 'string' ? `${key.length} characters` : typeof key;
  throw new TypeError(`A key must be a string of 1 to ${MAX_KEY_LENGTH} characters, not ${found}`);
}

/** Everyone takes keys in this one order, so nobody waits in a circle. */
export function orderKeys(keys: LockKeys): string[] {
  if (!Array.isArray(keys)) return [checkKey(keys)];
  inRange('The number of keys', keys.length, 1, MAX_KEYS);
  return [...new Set(keys.map(checkKey))].toSorted();
}

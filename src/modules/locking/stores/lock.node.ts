import type { Redis } from 'ioredis';
import { Batcher } from '../../../platform/batcher.js';
import { loadScript } from '../../../platform/redis/script.js';
import type { Claim } from './lock.store.js';
import { connectTo, type RedisSource } from './redis.source.js';

type Operation = 'take' | 'queue' | 'renew' | 'release' | 'held';
type Args = (string | number)[];

const runLocks = loadScript<number[]>(new URL('./locks.lua', import.meta.url));
const MAX_UNRELEASED = 1_000;
const RELEASE_RETRY_MS = 250;

/** One Redis server. Operations run in the order they were asked for, many to a script call. */
export class LockNode {
  readonly redis: Redis;
  readonly prefix: string;
  private readonly batcher: Batcher<Args, number>;
  private readonly unreleased = new Set<Claim>();
  private retryTimer?: NodeJS.Timeout;
  private closed = false;

  constructor(source: RedisSource, keyPrefix: string) {
    // The script builds key names itself, where ioredis could not add a lent client's prefix.
    this.prefix = (typeof source === 'string' ? '' : (source.options.keyPrefix ?? '')) + keyPrefix;
    this.redis = connectTo(source, { keyPrefix: '', stringNumbers: false });
    const keys = [`${this.prefix}fence`];
    this.batcher = new Batcher(
      (batch) => runLocks(this.redis, keys, ([] as Args).concat(...batch)),
      {
        maxWaiting: 50_000,
      },
    );
  }

  run(operation: Operation, { key, id, ttlMs }: Claim, number = 0): Promise<number> {
    return this.batcher.add([operation, key, id, ttlMs, number]);
  }

  held(key: string): Promise<number> {
    return this.run('held', { key, id: '', ttlMs: 0 });
  }

  /** A release that fails is sent again later, so a short outage does not cost a whole lease. */
  release(claim: Claim): Promise<number> {
    const reply = this.run('release', claim);
    reply.catch(() => {
      if (this.closed || this.unreleased.size >= MAX_UNRELEASED) return;
      this.unreleased.add(claim);
      this.retryTimer ??= setInterval(() => this.releaseAgain(), RELEASE_RETRY_MS).unref();
    });
    return reply;
  }

  close(): void {
    this.closed = true;
    clearInterval(this.retryTimer);
    this.redis.disconnect();
  }

  private releaseAgain(): void {
    if (this.redis.status !== 'ready') return;
    clearInterval(this.retryTimer);
    this.retryTimer = undefined;
    for (const claim of this.unreleased) void this.release(claim);
    this.unreleased.clear();
  }
}

import type { Redis } from 'ioredis';
import { isIPv6 } from 'node:net';
import { RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
import { Problem, unavailable } from '../../platform/problem.js';

/** The unit that limits apply to: an IPv4 address, or the /64 that one IPv6 subscriber holds. */
export function networkOf(ip = ''): string {
  const address = ip.replace(/^::ffff:(?=.*\.)|%.*$/gi, '');
  if (!isIPv6(address)) return address.slice(0, 64);
  const [head = [], tail = []] = address.split('::').map((part) => part.match(/[^:]+/g) ?? []);
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => parseInt(group, 16).toString(16))
    .join(':');
}

/** So many attempts in so many seconds, counted over all replicas. A limit of 0 means none. */
export class AttemptLimiter {
  private readonly limiter: RateLimiterRedis | undefined;

  constructor(storeClient: Redis, keyPrefix: string, points: number, duration: number) {
    if (points) this.limiter = new RateLimiterRedis({ storeClient, keyPrefix, points, duration });
  }

  /** Counts an attempt, and refuses one too many. */
  async count(key: string): Promise<void> {
    await this.limiter?.consume(key).catch((refusal: unknown) => {
      if (!(refusal instanceof RateLimiterRes)) unavailable(refusal);
      const retryAfterSeconds = Math.max(1, Math.ceil(refusal.msBeforeNext / 1000));
      throw new Problem('rate_limited', { retryAfterSeconds });
    });
  }

  async reset(key: string): Promise<void> {
    await this.limiter?.delete(key).catch(unavailable);
  }
}

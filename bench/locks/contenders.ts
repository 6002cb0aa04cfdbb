import { Redlock } from '@sesamecare-oss/redlock';
import { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';
import { LockService } from '../../src/modules/locking/index.js';

/** Takes the lock, runs `work` and releases. Rejects if the library gives up waiting. */
export type Guard = (key: string, work: () => Promise<unknown>) => Promise<unknown>;

const TTL_MS = 10_000;

function redisSemaphore(url: string, options = {}): Guard {
  const redis = new Redis(url);
  return async (key, work) => {
    const mutex = new Mutex(redis, key, options);
    await mutex.acquire();
    await work();
    await mutex.release();
  };
}

function redlock(url: string, settings = {}): Guard {
  const locks = new Redlock([new Redis(url)], settings);
  return async (key, work) => {
    const lock = await locks.acquire([key], TTL_MS);
    await work();
    await lock.release();
  };
}

export const CONTENDERS = {
  async seckill(url: string): Promise<Guard> {
    const locks = await LockService.connect({ url });
    return async (key, work) => {
      const lock = await locks.acquire(key);
      await work();
      await lock.release();
    };
  },
  async 'seckill withLock'(url: string): Promise<Guard> {
    const locks = await LockService.connect({ url });
    return (key, work) => locks.withLock(key, work);
  },
  'redis-semaphore': (url: string) => redisSemaphore(url),
  redlock: (url: string) => redlock(url),
  'redis-semaphore 1 ms': (url: string) => redisSemaphore(url, { retryInterval: 1 }),
  'redlock 1 ms': (url: string) => redlock(url, { retryDelay: 1, retryJitter: 0, retryCount: -1 }),
};

export type Contender = keyof typeof CONTENDERS;

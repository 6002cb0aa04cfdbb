import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestRedis } from '../support/index.js';

/** Saves what Redis holds now. The function that it gives kills Redis and starts it with that. */
export async function takeSnapshot(redis: TestRedis): Promise<() => Promise<void>> {
  await redis.client().save();
  const snapshot = await readFile(join(redis.dir, 'dump.rdb'));
  return async () => {
    await redis.kill();
    await rm(join(redis.dir, 'appendonlydir'), { recursive: true });
    // With the append-only file on, Redis ignores dump.rdb, but that file may begin with a snapshot.
    await writeFile(join(redis.dir, 'appendonly.aof'), snapshot);
    await redis.start();
  };
}

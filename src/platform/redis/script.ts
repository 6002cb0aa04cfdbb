import type { Redis } from 'ioredis';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

export type Script<Reply> = (
  redis: Redis,
  keys: string[],
  args: (string | number)[],
) => Promise<Reply>;

/** Loads a `.lua` file. Unlike `defineCommand`, it leaves a client that the app lent unchanged. */
export function loadScript<Reply>(file: URL): Script<Reply> {
  const source = readFileSync(file, 'utf8');
  const sha = createHash('sha1').update(source).digest('hex');
  return async (redis, keys, args) => {
    try {
      return (await redis.call('evalsha', [sha, keys.length, ...keys, ...args])) as Reply;
    } catch (error) {
      if (!(error instanceof Error) || !error.message.startsWith('NOSCRIPT')) throw error;
      return (await redis.call('eval', [source, keys.length, ...keys, ...args])) as Reply;
    }
  };
}

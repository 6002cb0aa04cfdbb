import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon } from './daemon.js';
import { freePort, LOOPBACK } from './ports.js';
import { provide } from './programs.js';

export interface RedisOptions {
  dir: string;
  port?: number;
  password?: string;
  /** Further arguments, which win over the defaults. */
  args?: string[];
}

/** Redis or Valkey, on loopback, with the append-only file on. */
export async function startRedis(options: RedisOptions): Promise<Daemon> {
  const { dir, password, args = [], port = await freePort() } = options;
  const program = await provide('redis');
  const settings = [`bind ${LOOPBACK}`, `port ${port}`, 'appendonly yes', 'save ""'];
  // In a file, because any user can read a process's arguments.
  if (password) settings.push(`requirepass ${JSON.stringify(password)}`);
  await mkdir(dir, { recursive: true });
  await writeFile(join(dir, 'redis.conf'), settings.join('\n'), { mode: 0o600 });
  return new Daemon({
    name: 'Redis',
    port,
    url: `redis://${password ? `:${encodeURIComponent(password)}@` : ''}${LOOPBACK}:${port}`,
    program,
    args: [join(dir, 'redis.conf'), ...args],
    dir,
    isReady: (output) => /ready to accept connections/i.test(output),
  }).start();
}

import getPort from 'get-port';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Below the range given to outgoing connections, one of which could take it during a restart. */
export function freePort(): Promise<number> {
  const candidates = Array.from({ length: 50 }, () => randomInt(10_000, 32_000));
  return getPort({ host: LOOPBACK, port: candidates });
}

export async function requireFreePort(port: number): Promise<void> {
  const probe = createServer((socket) => socket.destroy());
  await once(probe.listen(port, LOOPBACK), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    const why = code === 'EADDRINUSE' ? 'is taken by another program' : `is not allowed (${code})`;
    throw new Error(`Port ${port} ${why}. Choose another with --port (npm start -- --port 8080).`);
  });
  await once(probe.close(), 'close');
}

export async function answers(url: string): Promise<boolean> {
  const signal = AbortSignal.timeout(2_000);
  const response = await fetch(url, { signal, headers: { connection: 'close' } }).catch(() => {});
  await response?.body?.cancel();
  return response?.ok ?? false;
}

import getPort from 'get-port';
import { randomInt } from 'node:crypto';

export const LOOPBACK = '127.0.0.1';

/** Below the range given to outgoing connections, one of which could take it during a restart. */
export function freePort(): Promise<number> {
  const candidates = Array.from({ length: 50 }, () => randomInt(10_000, 32_000));
  return getPort({ host: LOOPBACK, port: candidates });
}

export async function answers(url: string): Promise<boolean> {
  const signal = AbortSignal.timeout(2_000);
  const response = await fetch(url, { signal, headers: { connection: 'close' } }).catch(() => {});
  await response?.body?.cancel();
  return response?.ok ?? false;
}

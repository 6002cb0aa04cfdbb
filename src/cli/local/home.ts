import { once } from 'node:events';
import { chmod, mkdir, rm, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

/** Data, secrets and installed programs, relative to the working directory. */
export const HOME = '.seckill';

const SOCKET = join(HOME, 'up.sock');

export interface Running {
  url: string;
  adminToken: string;
  ssoSecret: string | undefined;
}

export async function makeHome(): Promise<void> {
  await mkdir(HOME, { recursive: true });
  await chmod(HOME, 0o700);
  await writeFile(join(HOME, '.gitignore'), '*\n');
}

/** Asks the `seckill up` of this folder where it is, if one is running. */
export function askRunning(): Promise<Running | undefined> {
  return (json(connect(SOCKET)) as Promise<Running>).catch(() => undefined);
}

/**
 * Two launchers on one folder would corrupt its data. A listening socket is the claim, because
 * it ends with its process however that ends. It also answers `askRunning`.
 */
export async function claimHome(running: Running): Promise<void> {
  const other = await askRunning();
  if (other) throw new Error(`Seckill is already running from this folder, at ${other.url}.`);
  await rm(SOCKET, { force: true });
  const server = createServer((socket) =>
    socket.on('error', () => {}).end(JSON.stringify(running)),
  );
  await once(server.listen(SOCKET), 'listening');
}

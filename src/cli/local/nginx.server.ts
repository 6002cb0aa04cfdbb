import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon } from './daemon.js';
import { answers, freePort, LOOPBACK } from './ports.js';
import { provide } from './programs.js';

const CONFIG = new URL('../../../deploy/nginx/nginx.conf', import.meta.url);

export interface NginxOptions {
  dir: string;
  port?: number;
  replicaPorts: number[];
}

/** nginx on loopback, with the deployed configuration and this machine's addresses. */
export async function startNginx(options: NginxOptions): Promise<Daemon> {
  const { dir, replicaPorts, port = await freePort() } = options;
  const program = await provide('nginx');
  const url = `http://${LOOPBACK}:${port}`;
  // deploy/nginx/replicas.conf says why each replica is listed twice.
  const servers = ['fail_timeout=2s', 'max_fails=0 backup'].flatMap((role) =>
    replicaPorts.map((replicaPort) => `server ${LOOPBACK}:${replicaPort} ${role};\n`),
  );
  await mkdir(dir, { recursive: true });
  await copyFile(CONFIG, join(dir, 'nginx.conf'));
  await writeFile(join(dir, 'listen.conf'), `listen ${LOOPBACK}:${port} backlog=8192;\n`);
  await writeFile(join(dir, 'replicas.conf'), servers.join(''));
  // Started by root, nginx would switch to a user that this machine may not have.
  const user = process.getuid?.() === 0 ? ['-g', 'user root;'] : [];
  return new Daemon({
    name: 'nginx',
    port,
    url,
    program,
    args: ['-p', dir, '-c', join(dir, 'nginx.conf'), '-e', 'stderr', ...user],
    dir,
    isReady: () => answers(`${url}/health/live`),
  }).start();
}

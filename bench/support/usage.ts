// What a process uses, from Linux's /proc.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Daemon } from '../../src/cli/local/index.js';

const MS_PER_TICK = 10;

const read = ({ pid }: Daemon, file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');

const megabytes = (server: Daemon, field: string): number =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(server, 'status'))![1]) / 1024;

export const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

/** User and system time, with that of finished children such as Redis's log rewriter. */
function cpuMs(server: Daemon): number {
  const fields = read(server, 'stat').split(') ')[1]!.split(' ');
  return sum(fields.slice(11, 15).map(Number)) * MS_PER_TICK;
}

/** Gives a function that tells the CPU time, in ms, that the servers have used since this call. */
export function cpuMeter(...servers: Daemon[]): () => number {
  const before = sum(servers.map(cpuMs));
  return () => sum(servers.map(cpuMs)) - before;
}

export const residentMb = (server: Daemon): number => megabytes(server, 'VmRSS');

/** Gives a function that tells the most memory, in MB, that any one has held since this call. */
export function peakMeter(...servers: Daemon[]): () => number {
  // Writing 5 resets the high-water mark.
  for (const { pid } of servers) writeFileSync(`/proc/${pid}/clear_refs`, '5');
  return () => Math.max(...servers.map((server) => megabytes(server, 'VmHWM')));
}

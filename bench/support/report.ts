import { cpus, totalmem } from 'node:os';
import type { Cluster } from '../../test/support/index.js';

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)]!, sorted[Math.ceil(position)]!];
  return below + (above - below) * (position % 1);
}

export const median = (values: number[]): number => percentile(values, 0.5);

/** Three significant digits, or the whole number if that has more. */
export function figure(value: number): string {
  if (!Number.isFinite(value)) return '-';
  const digits =
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return value.toLocaleString('en-US', digits);
}

export const verdict = (met: boolean): string => (met ? 'met' : '**missed**');

export type Cell = string | number;

/** Prints a Markdown table under a heading, unless it has no rows. */
export function printTable(title: string, head: string[], rows: Cell[][]): void {
  if (rows.length === 0) return;
  const rule = head.map((_, column) => (typeof rows[0]![column] === 'number' ? '--:' : '---'));
  const text = (cell: Cell) => (typeof cell === 'number' ? figure(cell) : cell);
  const lines = [head, rule, ...rows].map((row) => `| ${row.map(text).join(' | ')} |`);
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}

/** Progress goes to stderr, so that stdout is only Markdown. */
export function progress(text: string): void {
  console.error(`[${process.uptime().toFixed(0).padStart(3)} s] ${text}`);
}

/** The hardware, the versions, and the settings that decide what a commit costs. */
export async function describeSetup(cluster: Cluster): Promise<string> {
  const [mysql] = (await cluster.sql(
    `SELECT VERSION() AS version, @@innodb_buffer_pool_size AS pool, @@log_bin AS binlog,
       @@innodb_flush_log_at_trx_commit AS flush, @@sync_binlog AS sync`,
  )) as [{ version: string; pool: number; binlog: number; flush: number; sync: number }];
  const info = await cluster.redis.client().info('server');
  const valkey = /valkey_version:(\S+)/.exec(info)?.[1];
  const redis = valkey ? `Valkey ${valkey}` : `Redis ${/redis_version:(\S+)/.exec(info)![1]}`;
  const product = mysql.version.includes('MariaDB') ? 'MariaDB' : 'MySQL';
  const binlog = mysql.binlog ? `\`sync_binlog=${mysql.sync}\`` : 'no binary log';
  return (
    `${cpus().length} cores (${cpus()[0]!.model}) and ${Math.round(totalmem() / 2 ** 30)} GB, ` +
    `shared by the servers and the load. Node ${process.versions.node}; ${redis} with the ` +
    `append-only file on; ${product} ${mysql.version.split('-')[0]} with a ` +
    `${mysql.pool / 2 ** 20} MB buffer pool, \`innodb_flush_log_at_trx_commit=${mysql.flush}\` ` +
    `and ${binlog}.`
  );
}

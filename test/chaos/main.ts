import { Command } from 'commander';
import { randomInt } from 'node:crypto';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { upTo } from '../../src/cli/options.js';
import { provide, type Cluster } from '../support/index.js';
import { check } from './checker.js';
import type { Evidence } from './evidence.js';
import { endSales, runSeed, serversOf, startChaosCluster } from './run.js';
import { plan } from './schedule.js';
import { Summary } from './summary.js';

const BREACHES_SHOWN = 10;

const options = new Command('npm run chaos --')
  .description('Sells through injected faults on local servers, then checks every answer.')
  .option('--seed <number>', 'the first seed (default: a random one)', upTo(1e9))
  .option('--seeds <count>', 'how many seeds, counting up from the first', upTo(100_000), 6)
  .option('--parallel <count>', 'clusters that run seeds side by side', upTo(16), 2)
  .parse()
  .opts<{ seed?: number; seeds: number; parallel: number }>();

const first = options.seed ?? randomInt(1, 1e6);
const waiting = Array.from({ length: options.seeds }, (_, index) => first + index);
const failed: number[] = [];
const summary = new Summary();
const secondsSince = (start: number) => ((Date.now() - start) / 1000).toFixed(1);

async function keepForStudy(cluster: Cluster, seed: number, found: object): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), `seckill-chaos-${seed}-`));
  await writeFile(join(dir, 'run.json'), JSON.stringify({ plan: plan(seed), ...found }, null, 1));
  for (const server of serversOf(cluster)) {
    await writeFile(join(dir, `${server.name}.log`), server.logs());
  }
  return dir;
}

async function passes(cluster: Cluster, seed: number): Promise<boolean> {
  const start = Date.now();
  let evidence: Evidence | undefined;
  let breaches: string[];
  try {
    evidence = await runSeed(cluster, seed, summary.count);
    summary.add(plan(seed), evidence);
    breaches = check(evidence);
    await endSales(cluster, evidence);
  } catch (error) {
    breaches = [`The run could not finish: ${(error as Error).stack}`];
  }
  const verdict = breaches.length === 0 ? 'ok' : 'FAILED';
  const faults = plan(seed).map(({ name }) => name);
  console.log(`seed ${seed} ${verdict} in ${secondsSince(start)} s: ${faults.join(', ')}`);
  if (breaches.length === 0) return true;
  for (const breach of breaches.slice(0, BREACHES_SHOWN)) console.log(`  ${breach}`);
  console.log(
    `  History and logs: ${await keepForStudy(cluster, seed, { breaches, ...evidence })}`,
  );
  console.log(`  Again: npm run chaos -- --seed ${seed} --seeds 1`);
  return false;
}

/** Keeps one cluster for seed after seed, and replaces it after a failure. */
async function work(): Promise<void> {
  let cluster: Cluster | undefined;
  for (let seed; (seed = waiting.shift());) {
    cluster ??= await startChaosCluster();
    if (await passes(cluster, seed)) continue;
    failed.push(seed);
    await cluster.stop();
    cluster = undefined;
  }
  await cluster?.stop();
}

for (const program of ['redis', 'mysql', 'nginx'] as const) await provide(program);
const start = Date.now();
console.log(`Running seeds ${first} to ${waiting.at(-1)}.`);
await Promise.all(Array.from({ length: options.parallel }, work));
console.log(summary.toString());
console.log(
  `${options.seeds - failed.length} of ${options.seeds} seeds passed in ${secondsSince(start)} s.`,
);
if (failed.length > 0) console.log(`Failed seeds: ${failed.join(', ')}`);
process.exitCode = failed.length > 0 ? 1 : 0;

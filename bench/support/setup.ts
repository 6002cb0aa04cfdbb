import { InvalidArgumentError, Option } from 'commander';
import { startCluster, type Cluster } from '../../test/support/index.js';

/** Undoes the settings that a test cluster changes. */
export const DEFAULTS = { PURCHASE_RATE_LIMIT: undefined, TRUST_PROXY: undefined };

/** Runs `work` on one replica with default settings, and its own Redis and MySQL. */
export async function withProduct(
  env: Record<string, string | undefined>,
  work: (cluster: Cluster) => Promise<void>,
): Promise<void> {
  if (process.platform !== 'linux')
    throw new Error('The benchmarks read /proc, so they need Linux.');
  const cluster = await startCluster({ replicas: 1, env: { ...DEFAULTS, ...env } });
  try {
    await work(cluster);
  } finally {
    await cluster.stop();
  }
}

export function onlyOption(names: string[], byDefault = names): Option {
  return new Option('--only <scenarios>', `comma-separated, from: ${names.join(', ')}`)
    .default(byDefault, byDefault.join(','))
    .argParser((text) => {
      const chosen = text
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean);
      if (chosen.length > 0 && chosen.every((name) => names.includes(name))) return chosen;
      throw new InvalidArgumentError(`Choose from: ${names.join(', ')}.`);
    });
}

import { transform } from 'esbuild';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { Daemon, freePort } from '../../src/cli/local/index.js';
import type { SessionsOptions } from '../../src/modules/sessions/index.js';

export const SECRET = 'a secret that signs the cookies of tests';

/** Runs `adopter.app.ts` as a process of its own. */
export async function startAdopter(options: Partial<SessionsOptions>): Promise<Daemon> {
  const source = await readFile(new URL('adopter.app.ts', import.meta.url), 'utf8');
  const { code } = await transform(source, {
    loader: 'ts',
    target: 'node20',
    tsconfigRaw: { compilerOptions: { experimentalDecorators: true } },
  });
  const port = await freePort();
  return new Daemon({
    name: 'adopter',
    port,
    url: `http://127.0.0.1:${port}`,
    program: process.execPath,
    args: ['--input-type=module', '--eval', code],
    dir: fileURLToPath(new URL('../..', import.meta.url)),
    env: {
      PORT: String(port),
      OPTIONS: JSON.stringify({ secrets: [SECRET], rateLimits: { search: 0 }, ...options }),
    },
    isReady: (output) => output.includes('listening'),
  }).start();
}

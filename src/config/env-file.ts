import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';

/** Adds the working directory's `.env` file to the environment. Variables already set win. */
export function readEnvFile(): void {
  if (!existsSync('.env')) return;
  // Unlike `process.loadEnvFile`, the decoder drops the byte order mark that some editors write.
  const variables = parseEnv(new TextDecoder().decode(readFileSync('.env')));
  for (const [name, value] of Object.entries(variables)) process.env[name] ??= value as string;
}

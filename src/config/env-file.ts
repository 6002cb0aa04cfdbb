import { existsSync } from 'node:fs';

/** Adds the working directory's `.env` file to the environment. Variables already set win. */
export function readEnvFile(): void {
  if (existsSync('.env')) process.loadEnvFile('.env');
}

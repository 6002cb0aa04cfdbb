// Installs the locked dependencies when they are missing or older than the lockfile.
import { execSync } from 'node:child_process';
import { statSync, utimesSync } from 'node:fs';

const INSTALLED = 'node_modules/.package-lock.json';
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt(INSTALLED) < changedAt('package-lock.json')) {
  console.error('Installing dependencies...');
  execSync('npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund', {
    stdio: ['ignore', 2, 2],
    // `npm run --silent` would otherwise hide the reason for a failure.
    env: { ...process.env, npm_config_loglevel: 'error' },
  });
  utimesSync(INSTALLED, new Date(), new Date());
}

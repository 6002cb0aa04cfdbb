// Builds dist/, unless it was built from the same sources. Types are `npm run typecheck`'s job.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';

const STAMP = 'dist/.sources';

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => fs.statSync(path).isFile());
const node = (...args) => execFileSync(process.execPath, args, { stdio: ['ignore', 2, 2] });

const folders = ['src', 'web', 'scripts'].filter((folder) => fs.existsSync(folder));
const sources = ['package-lock.json', 'tsconfig.json', ...folders.flatMap(filesIn)];
const hash = createHash('sha256');
for (const path of sources) hash.update(path).update(fs.readFileSync(path));
const digest = hash.digest('hex');

if (!fs.existsSync(STAMP) || fs.readFileSync(STAMP, 'utf8') !== digest) {
  console.error('Building...');
  fs.rmSync('dist', { recursive: true, force: true });
  node('node_modules/typescript/bin/tsc', '--noCheck');
  for (const path of sources.filter((source) => source.endsWith('.lua'))) {
    fs.cpSync(path, path.replace(/^src/, 'dist'));
  }
  if (fs.existsSync('web/build.mjs')) node('web/build.mjs');
  fs.chmodSync('dist/cli/seckill.js', 0o755);
  fs.writeFileSync(STAMP, digest);
}

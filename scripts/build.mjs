// Builds the server and the pages into dist/, unless it was built from the same sources.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';

const STAMP = 'dist/.sources';
const SETTINGS = ['package-lock.json', 'nest-cli.json', 'tsconfig.json', 'tsconfig.build.json'];

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => fs.statSync(path).isFile());
const node = (...args) => execFileSync(process.execPath, args, { stdio: ['ignore', 2, 2] });

const hash = createHash('sha256');
for (const path of [...SETTINGS, ...['src', 'web', 'scripts'].flatMap(filesIn)]) {
  hash.update(path).update(fs.readFileSync(path));
}
const digest = hash.digest('hex');

if (!fs.existsSync(STAMP) || fs.readFileSync(STAMP, 'utf8') !== digest) {
  console.error('Building...');
  fs.rmSync('dist', { recursive: true, force: true });
  node('node_modules/@nestjs/cli/bin/nest.js', 'build');
  node('web/build.mjs');
  fs.chmodSync('dist/cli/seckill.js', 0o755);
  fs.writeFileSync(STAMP, digest);
}

import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { atExit } from '../../src/cli/local/index.js';

/** A private folder, removed by `remove()` or else when this process ends. */
export function tempDir() {
  const path = mkdtempSync(join(tmpdir(), 'seckill-'));
  // The pause lets the servers that write there be killed first.
  const callOff = atExit('sleep 1; rm -rf "$1"', path);
  return {
    path,
    remove: () => rm(path, { recursive: true, force: true }).then(callOff),
  };
}

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { atExit, provide, startMysql } from '../../dist/cli/local/index.js';

/** Lends one MySQL to the whole run. It starts when the first test asks, so other runs are cheap. */
export default async function setUp({ testPathPatterns }) {
  // Here an install has no time limit. A run of some files leaves the others to the tests in it.
  const others = testPathPatterns.isSet() ? [] : ['chromium', 'promtool', 'compose'];
  for (const program of ['redis', 'mysql', 'nginx', ...others]) await provide(program);

  // Every temporary folder of the run is made inside this one.
  const dir = mkdtempSync(join(tmpdir(), 'seckill-'));
  atExit('sleep 1; rm -rf "$1"', dir);
  process.env.TMPDIR = dir;

  const secret = randomUUID().replaceAll('-', '');
  let mysql;
  const lender = createServer((request, response) => {
    if (request.url !== `/${secret}`) return void response.writeHead(404).end();
    mysql ??= startMysql({ dir: join(dir, 'mysql'), password: secret });
    mysql.then(
      ({ url }) => response.end(url),
      (error) => response.writeHead(500).end(error.message),
    );
  });
  await once(lender.listen(0, '127.0.0.1'), 'listening');
  process.env.SECKILL_TEST_MYSQL_LENDER = `http://127.0.0.1:${lender.address().port}/${secret}`;

  globalThis.stopSharedMysql = async () => {
    lender.close();
    await (await mysql)?.kill();
  };
}

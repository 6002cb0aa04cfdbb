// A holder stalls past its lease, and MySQL turns its late write away.
//   REDIS_URL=redis://... DATABASE_URL=mysql://... node examples/fenced-write.mjs
import { createConnection } from 'mysql2/promise';
import { LockService } from 'seckill-server/locking';

const { REDIS_URL, DATABASE_URL } = process.env;
if (!REDIS_URL || !DATABASE_URL) {
  console.error('Set REDIS_URL and DATABASE_URL.');
  process.exit(2);
}

const locks = await LockService.connect({ url: REDIS_URL });
const db = await createConnection(DATABASE_URL);
await db.query('CREATE TEMPORARY TABLE report (id INT PRIMARY KEY, body TEXT, fence BIGINT)');
await db.query("INSERT INTO report VALUES (1, '', 0)");

/** The row remembers the highest fence that wrote to it, and takes none lower. */
async function save(lock, body) {
  const [{ affectedRows }] = await db.query(
    'UPDATE report SET body = ?, fence = ? WHERE id = 1 AND fence <= ?',
    [body, lock.fence, lock.fence],
  );
  console.log(`${body}: ${affectedRows ? 'saved' : 'refused'}`);
}

const first = await locks.acquire('example:report', { ttlMs: 500 });
// Stands in for a long garbage collection or a paused virtual machine.
Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);

await locks.withLock('example:report', (second) => save(second, 'second holder'));
await save(first, 'first holder');
console.log(`first holder kept its lock: ${await first.release()}`);

const [[{ body }]] = await db.query('SELECT body FROM report');
console.log(`the row says: ${body}`);
await Promise.all([db.end(), locks.close()]);

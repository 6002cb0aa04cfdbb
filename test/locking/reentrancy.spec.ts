import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { LockBusyError, LockLostError, type LockService } from '../../src/modules/locking/index.js';
import { connect, failure, gate, LONG, newKey, stall, useNodes } from './support.js';

describe.each([1, 3])('nested calls on %i node(s)', (size) => {
  const { options } = useNodes(size);
  let locks: LockService, other: LockService, key: string;
  beforeEach(async () => {
    [locks, other, key] = [await connect(options()), await connect(options()), newKey()];
  });

  it('re-enter at any depth, and leave the lock with the outer call', async () => {
    await locks.withLock(key, async (outer) => {
      const inner = await locks.withLock(key, () => locks.acquire(key, { waitMs: 0 }));
      expect(inner.fence).toBe(outer.fence);
      await inner.release();
      expect(await other.tryAcquire(key)).toBeNull();
      expect(locks.current()).toBe(outer);
    });
    expect(() => locks.current()).toThrow('outside');
  });

  it('take turns when started side by side', async () => {
    const log: string[] = [];
    const nested = (name: string) =>
      locks.withLock(key, async () => {
        log.push(`${name} in`);
        await locks.withLock(key, () => sleep(5));
        log.push(`${name} out`);
      });
    await locks.withLock(key, () => Promise.all(['a', 'b', 'c'].map(nested)));
    expect(log).toEqual(['a in', 'a out', 'b in', 'b out', 'c in', 'c out']);
  });

  it('wait for their turn no longer than waitMs', async () => {
    await locks.withLock(key, async () => {
      await using _sibling = await locks.acquire(key);
      await expect(locks.acquire(key, { waitMs: 30 })).rejects.toBeInstanceOf(LockBusyError);
    });
  });

  it('do not include an unrelated call, another service or tryWithLock', async () => {
    const [entered, done] = [gate(), gate()];
    const holding = locks.withLock(key, async () => {
      const inside = [await other.tryAcquire(key), await locks.tryWithLock(key, () => 'ran')];
      entered.open();
      await done.opened;
      return inside;
    });
    await entered.opened;
    expect(await locks.tryAcquire(key)).toBeNull();
    done.open();
    expect(await holding).toEqual([null, undefined]);
  });

  it('do not include work that outlives the holder', async () => {
    const later = gate();
    let outliving!: Promise<unknown>;
    await locks.withLock(key, () => {
      outliving = later.opened.then(() => locks.tryAcquire(key));
    });
    await locks.withLock(key, async () => {
      later.open();
      expect(await outliving).toBeNull();
    });
  });

  it('keep the lock if still running when the holder ends, and queue afresh if still waiting', async () => {
    const done = gate();
    let running!: Promise<void>, waiting!: Promise<number>;
    const fence = await locks.withLock(key, (lock) => {
      running = locks.withLock(key, () => done.opened);
      waiting = locks.withLock(key, (own) => own.fence, LONG);
      return lock.fence;
    });
    expect(await other.tryAcquire(key)).toBeNull();
    done.open();
    await running;
    expect(await waiting).toBeGreaterThan(fence);
  });

  it('add keys to those held, and later holders still get higher fences', async () => {
    const first = await locks.acquire(key);
    const widening = locks.withLock(key, () =>
      locks.withLock([key, newKey()], (lock) => lock.fence),
    );
    const next = locks.withLock(key, (lock) => lock.fence);
    await first.release();
    expect(await next).toBeGreaterThan(await widening);
  });

  it('are refused a lock that has been lost', async () => {
    let nested: unknown;
    const work = async () => {
      stall(500);
      nested = await failure(locks.acquire(key));
    };
    await failure(locks.withLock(key, work, { ttlMs: 500 }));
    expect(nested).toBeInstanceOf(LockLostError);
  });

  it('pass an error on, and free the lock', async () => {
    const error = new Error('inner');
    expect(
      await failure(
        locks.withLock(key, () => locks.withLock(key, () => Promise.reject(error)), LONG),
      ),
    ).toBe(error);
    expect(await other.withLock(key, () => 'ran')).toBe('ran');
  });

  it('leave promises untracked afterwards, and let the process exit', async () => {
    // A promise has an async id of its own only while some hook tracks promises.
    const script = `
      import { executionAsyncId } from 'node:async_hooks';
      import { setTimeout as sleep } from 'node:timers/promises';
      import { LockService } from 'seckill-server/locking';
      const tracked = async () => { await sleep(1); await null; return executionAsyncId() !== 0; };
      const locks = await LockService.connect(${JSON.stringify(options())});
      await locks.withLock('${key}', tracked, { ttlMs: 600000, waitMs: 600000 });
      console.log(await tracked(), await locks.tryWithLock('${key}:2', tracked));
      await locks.close();`;
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ['--input-type=module', '-e', script],
      { env: { PATH: process.env.PATH } },
    );
    expect(stdout).toBe('false false\n');
  });
});

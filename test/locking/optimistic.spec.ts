import { OptimisticConflictError } from '../../src/modules/locking/index.js';
import { until } from '../support/index.js';
import { connect, failure, newKey, useNodes } from './support.js';

describe('optimistic updates', () => {
  const { nodes, options } = useNodes(1);

  it('count 50 increments at once as 50', async () => {
    const [key, services] = [newKey(), [await connect(options()), await connect(options())]];
    const increment = async (redis, multi) => {
      const next = Number(await redis.get(key)) + 1;
      multi.set(key, next);
      return next;
    };
    const results = await Promise.all(
      Array.from({ length: 50 }, (_, i) => services[i % 2].optimistic(key, increment)),
    );
    expect(new Set(results).size).toBe(50);
    expect(await nodes[0].client().get(key)).toBe('50');
  });

  it('give up with a typed conflict', async () => {
    const [key, locks] = [newKey(), await connect(options())];
    const work = async (_redis, multi) => {
      multi.set(key, 'mine');
      await nodes[0].client().incr(key);
    };
    await expect(locks.optimistic(key, work, { attempts: 3 })).rejects.toBeInstanceOf(
      OptimisticConflictError,
    );
    expect(await nodes[0].client().get(key)).toBe('3');
  });

  it('commit nothing when the connection drops between WATCH and EXEC', async () => {
    const [key, locks] = [newKey(), await connect({ client: nodes[0].client() })];
    const work = async (redis, multi) => {
      const closed = new Promise((resolve) => redis.once('close', resolve));
      await nodes[0].client().client('KILL', 'ID', await redis.client('ID'));
      await closed;
      await until(() => ['ready', 'end'].includes(redis.status));
      await nodes[0].client().set(key, 'theirs');
      multi.set(key, 'mine');
    };
    await expect(locks.optimistic(key, work)).rejects.toMatchObject({ code: 'unavailable' });
    expect(await nodes[0].client().get(key)).toBe('theirs');
  });

  it('pass errors on, and leave no WATCH to the next caller', async () => {
    const [key, locks] = [newKey(), await connect(options())];
    await expect(locks.optimistic(key, () => Promise.reject(new Error('mine')))).rejects.toThrow(
      'mine',
    );
    await nodes[0].client().set(key, 'text');
    const work = (_redis, multi) => void multi.lpush(key, 'x');
    await expect(locks.optimistic(newKey(), work, { attempts: 1 })).rejects.toThrow('WRONGTYPE');
  });

  it('refuse a callback that commits by itself, and write nothing', async () => {
    const [key, locks] = [newKey(), await connect(options())];
    const outcome = await failure(locks.optimistic(key, (_redis, multi) => multi.incr(key).exec()));
    expect(await nodes[0].client().get(key)).toBeNull();
    expect(outcome.message).toContain('must not call exec');
  });

  it('say unavailable when Redis stops under a read of the callback', async () => {
    const [key, locks] = [newKey(), await connect(options())];
    const work = (redis) => nodes[0].kill().then(() => redis.get(key));
    await expect(locks.optimistic(key, work)).rejects.toMatchObject({ code: 'unavailable' });
  });

  it.each(['kill', 'freeze'] as const)('say unavailable after a %s of Redis', async (fault) => {
    const locks = await connect(options());
    await nodes[0][fault]();
    await expect(locks.optimistic(newKey(), () => {})).rejects.toMatchObject({
      code: 'unavailable',
    });
  });
});

import { setImmediate as nextTurn } from 'node:timers/promises';
import { Batcher } from '../../src/platform/batcher.js';

/** A batcher whose calls stay in flight until the test ends them. */
function manual(limits = {}) {
  const calls = [];
  const batcher = new Batcher<number, number>(
    (items) => new Promise((resolve, reject) => calls.push({ items, resolve, reject })),
    limits,
  );
  return { batcher, calls };
}

it('sends what gathered during one call as the next, up to its size', async () => {
  const { batcher, calls } = manual({ maxSize: () => 2 });
  const results = [batcher.add(1)];
  await nextTurn();
  results.push(batcher.add(2), batcher.add(3), batcher.add(4));
  for (const index of [0, 1, 2]) {
    await nextTurn();
    expect(calls).toHaveLength(index + 1);
    calls[index].resolve(calls[index].items.map((item) => item * 10));
  }
  expect(calls.map(({ items }) => items)).toEqual([[1], [2, 3], [4]]);
  expect(await Promise.all(results)).toEqual([10, 20, 30, 40]);
});

it('refuses more than may wait', async () => {
  const { batcher } = manual({ maxWaiting: 1 });
  void batcher.add(1);
  await expect(batcher.add(2)).rejects.toMatchObject({ code: 'busy' });
});

it('fails those behind a failed call at once, and then goes on', async () => {
  const { batcher, calls } = manual();
  const first = batcher.add(1);
  await nextTurn();
  const settled = Promise.allSettled([first, batcher.add(2)]);
  calls[0].reject(new Error('down'));
  expect((await settled).map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  const third = batcher.add(3);
  await nextTurn();
  calls[1].resolve([30]);
  expect(await third).toBe(30);
});

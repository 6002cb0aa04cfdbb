import { retryDelayMs } from '../../src/modules/webhooks/retry.schedule.js';

it('retries soon at first, keeps on for more than three days, and then gives up', () => {
  const delays = Array.from({ length: 100 }, (_, index) => retryDelayMs(index + 1) ?? []).flat();
  const hours = delays.reduce((sum, delay) => sum + delay) / 3_600_000;
  expect(delays[0]).toBeLessThanOrEqual(1_100);
  expect(delays).toHaveLength(26);
  expect(hours).toBeGreaterThan(72);
  expect(hours).toBeLessThan(84);
});

import { withDeadline } from '../../platform/deadline.js';
import { unavailable } from '../../platform/problem.js';

/** Each step has its own deadline, but several slow ones must not add up to a late answer. */
export const inTime = <T>(steps: Promise<T>, ms = 5_000): Promise<T> =>
  withDeadline(steps, ms, () => unavailable(new Error(`An account call took over ${ms} ms`)));

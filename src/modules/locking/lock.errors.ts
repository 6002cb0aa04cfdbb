import { Problem } from '../../platform/problem.js';

// The messages reach HTTP clients, so they leave out the keys, which may name other people's data.

/** The lock was still taken when the wait ended. */
export class LockBusyError extends Problem {
  constructor(readonly key: string) {
    super('busy', { detail: 'Another caller holds the lock. Try again.' });
  }
}

/** The lease ended before its holder was done, so another holder may have run meanwhile. */
export class LockLostError extends Problem {
  constructor(
    readonly key: string,
    cause?: unknown,
  ) {
    super('unavailable', { detail: 'The lock was lost before the work was done.', cause });
  }
}

/** A watched key changed during every attempt. Nothing was committed. */
export class OptimisticConflictError extends Problem {
  constructor(
    readonly keys: readonly string[],
    readonly attempts: number,
  ) {
    super('busy', { detail: 'The data kept changing during the update. Try again.' });
  }
}

export const shuttingDown = (): Problem =>
  new Problem('unavailable', { detail: 'The lock service has shut down.' });

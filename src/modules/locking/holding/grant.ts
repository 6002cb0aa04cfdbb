import { AsyncResource } from 'node:async_hooks';
import type { LockLostError } from '../lock.errors.js';
import type { Lease } from './lease.js';

// A loss may be noticed in another request's call chain, whose locks listeners must not inherit.
const outsideAnyChain = new AsyncResource('LockLost');

/** One caller's turn with one key. Calls nested inside the holder share it. */
export class Grant {
  private lease?: Lease;
  private lostWith?: LockLostError;
  private controller?: AbortController;

  constructor(
    public fence: number,
    lease: Lease,
    private readonly leave: () => Promise<void>,
  ) {
    this.lease = lease;
  }

  get lost(): LockLostError | undefined {
    this.lease?.check();
    return this.lostWith;
  }

  /** Made on demand: most holders never look, and a signal is costly to create. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.lost) this.controller.abort(this.lostWith);
    return this.controller.signal;
  }

  lose(error: LockLostError): void {
    this.lostWith ??= error;
    outsideAnyChain.runInAsyncScope(() => this.controller?.abort(error));
  }

  release(): Promise<void> {
    this.lease?.check();
    this.lease = undefined;
    return this.leave();
  }
}

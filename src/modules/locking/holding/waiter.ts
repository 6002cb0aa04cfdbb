import { Alarm } from './alarm.js';
import type { Grant } from './grant.js';

/** What a caller asks of one key. */
export interface Wish {
  ttlMs: number;
  /** On the `performance.now()` clock. */
  deadline: number;
  signal: AbortSignal | undefined;
  /** Whether the caller takes other keys too. */
  several: boolean;
}

/** The group of waiters that asks Redis on a waiter's behalf. */
export interface Asker {
  /** Why a waiter whose time is up goes without, or nothing while Redis deserves more time. */
  refusal(): Error | undefined;
  remove(waiter: Waiter): void;
}

const RECHECK_MS = 50;

/** One caller waiting for one key, until it is granted, its time is up or its signal aborts. */
export class Waiter {
  asker?: Asker;
  readonly patient: boolean;
  private alarm: Alarm;
  private readonly onAbort?: () => void;

  constructor(
    readonly wish: Wish,
    private readonly resolve: (grant: Grant) => void,
    private readonly reject: (error: unknown) => void,
  ) {
    this.patient = wish.deadline > performance.now();
    this.alarm = new Alarm(wish.deadline, () => this.expire());
    if (wish.signal) {
      this.onAbort = () => this.refuse(wish.signal?.reason);
      wish.signal.addEventListener('abort', this.onAbort);
    }
  }

  grant(grant: Grant): void {
    this.stop();
    this.resolve(grant);
  }

  refuse(error: unknown): void {
    this.stop();
    this.reject(error);
  }

  expire(): void {
    const error = this.asker?.refusal();
    if (error) return this.refuse(error);
    this.alarm.cancel();
    this.alarm = new Alarm(performance.now() + RECHECK_MS, () => this.expire());
  }

  private stop(): void {
    this.alarm.cancel();
    if (this.onAbort) this.wish.signal?.removeEventListener('abort', this.onAbort);
    this.asker?.remove(this);
  }
}

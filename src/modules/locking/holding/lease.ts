import { LockLostError } from '../lock.errors.js';
import type { Claim, LockStore } from '../stores/lock.store.js';
import { Alarm } from './alarm.js';

/** The part of a lease that is relied on. The rest allows for late timers and drifting clocks. */
const TRUSTED = 0.9;
/** A lease confirmed this recently is as good as new, and may pass to another caller unchecked. */
const FRESH_MS = 20;

/**
 * Keeps a granted claim alive, and says when it can no longer be relied on. Time is counted from
 * when a request was sent, since Redis started the lease at some moment after that.
 */
export class Lease {
  private lostWith?: LockLostError;
  private ended = false;
  private trouble?: unknown;
  private renewal?: Promise<void>;
  private renewAlarm?: Alarm;
  private expiryTimer?: NodeJS.Timeout;

  constructor(
    private readonly store: LockStore,
    private readonly claim: Claim,
    private confirmedAt: number,
    private readonly onLost: (error: LockLostError) => void,
  ) {
    this.renewAt(confirmedAt + claim.ttlMs / 3);
  }

  /** Reads the clock, because no timer fires while the process is stalled. */
  check(): LockLostError | undefined {
    if (this.ageMs >= this.claim.ttlMs * TRUSTED) this.lose(this.trouble);
    return this.lostWith;
  }

  get fresh(): boolean {
    return this.ageMs < Math.min(FRESH_MS, this.claim.ttlMs / 10);
  }

  /** Whether the lease runs and its latest renewal worked. */
  get confirmed(): boolean {
    return !this.ended && this.trouble === undefined;
  }

  /** Never rejects: `check` tells the outcome. */
  renew(): Promise<void> {
    return (this.renewal ??= this.sendRenewal().finally(() => (this.renewal = undefined)));
  }

  lose(cause?: unknown): void {
    if (this.ended) return;
    this.end();
    this.lostWith = new LockLostError(this.claim.key, cause);
    this.onLost(this.lostWith);
  }

  end(): void {
    this.ended = true;
    this.renewAlarm?.cancel();
    clearTimeout(this.expiryTimer);
  }

  private get ageMs(): number {
    return performance.now() - this.confirmedAt;
  }

  private renewAt(time: number): void {
    if (!this.ended) this.renewAlarm = new Alarm(time, () => void this.renew());
  }

  private async sendRenewal(): Promise<void> {
    if (this.check() || this.ended) return;
    const { ttlMs } = this.claim;
    this.renewAlarm?.cancel();
    this.expiryTimer ??= setTimeout(() => this.lose(this.trouble), ttlMs * TRUSTED - this.ageMs);
    const sentAt = performance.now();
    try {
      if (!(await this.store.renew(this.claim))) return this.lose();
      this.confirmedAt = sentAt;
      clearTimeout(this.expiryTimer);
      this.expiryTimer = this.trouble = undefined;
      this.renewAt(sentAt + ttlMs / 3);
    } catch (error) {
      this.trouble = error;
      this.renewAt(performance.now() + Math.min(ttlMs / 10, 250));
    }
  }
}

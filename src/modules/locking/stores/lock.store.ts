import { randomBytes } from 'node:crypto';

/** One request for one lock, from the first attempt to the release. */
export interface Claim {
  id: string;
  readonly key: string;
  readonly ttlMs: number;
}

/** Truthy for yes. Redis's 0 or 1 is passed on as it is, which saves a promise on each call. */
export type Answer = boolean | number;

/** Where locks are kept. A call rejects when Redis leaves its outcome in doubt. */
export interface LockStore {
  readonly ids: ClaimIds;
  /** Called when a lock has been set aside for a queued claim, which must then `take` it. */
  onOffer?: (claimId: string) => void;
  /** Resolves to the first of `fences` consecutive fences, or to 0 when the lock is taken. */
  take(claim: Claim, fences: number, queue: boolean): Promise<number>;
  /** Resolves to whether the claim still holds the lock. It never takes a lost lock again. */
  renew(claim: Claim): Promise<Answer>;
  /** Ends the claim, queued or holding. Resolves to whether it held the lock. */
  release(claim: Claim): Promise<Answer>;
  isLocked(key: string): Promise<Answer>;
  /** How long a refused claim rests before it asks again. */
  restMs(): number;
  open(): Promise<void>;
  close(): void;
}

export class ClaimIds {
  readonly process = randomBytes(9).toString('base64url');
  private serial = 0;

  next(): string {
    return `${this.process}:${++this.serial}`;
  }
}

import { LockBusyError } from '../lock.errors.js';
import type { Grant } from './grant.js';
import { Waiter, type Asker, type Wish } from './waiter.js';

/** One call's right to one key. It lends that right to the calls nested in it, one at a time. */
export class Hold {
  open = true;
  private lent = false;
  private borrowers?: Map<Waiter, () => void>;

  constructor(
    readonly key: string,
    readonly grant: Grant,
    private readonly lender?: Hold,
  ) {}

  /** Resolves to nothing if this hold closes first: the nested call is then on its own. */
  async lend(wish: Wish): Promise<Hold | undefined> {
    wish.signal?.throwIfAborted();
    if (!this.lent) this.lent = true;
    else if (!(await this.nextTurn(wish))) return undefined;
    return new Hold(this.key, this.grant, this);
  }

  /** A nested call that is still running keeps the lock until it ends, so it never runs unlocked. */
  close(): Promise<void> | undefined {
    this.open = false;
    this.borrowers?.forEach((dismiss) => dismiss());
    if (this.lent) return undefined;
    return this.lender ? this.lender.takeBack() : this.grant.release();
  }

  /** Ends a loan: the next nested call gets its turn, or a close that was put off goes ahead. */
  takeBack(): Promise<void> | undefined {
    const [next] = this.borrowers?.keys() ?? [];
    if (next) {
      next.grant(this.grant);
      return undefined;
    }
    this.lent = false;
    return this.open ? undefined : this.close();
  }

  private nextTurn(wish: Wish): Promise<boolean> {
    const borrowers = (this.borrowers ??= new Map<Waiter, () => void>());
    const asker: Asker = {
      refusal: () => new LockBusyError(this.key),
      remove: (waiter) => borrowers.delete(waiter),
    };
    return new Promise((resolve, reject) => {
      const waiter = new Waiter(wish, () => resolve(true), reject);
      waiter.asker = asker;
      borrowers.set(waiter, () => {
        resolve(false);
        waiter.refuse(undefined);
      });
      if (!waiter.patient) waiter.expire();
    });
  }
}

import { LockBusyError, shuttingDown } from '../lock.errors.js';
import type { LockStore } from '../stores/lock.store.js';
import type { Grant } from './grant.js';
import { Party } from './party.js';
import { Waiter, type Wish } from './waiter.js';

/** How long a caller who must wait anyway, behind one of this process, waits for company. */
const GATHER_MS = 2;
const MAX_PARTY_SIZE = 64;
const MAX_PARTIES_A_KEY = 1_000;

interface Line {
  /** How many parties are asking Redis for the key, or hold it. */
  started: number;
  gathering?: Party;
  timer?: NodeJS.Timeout;
}

/** Everyone in this process who waits for or holds a lock, grouped by key into parties. */
export class Lobby {
  private readonly lines = new Map<string, Line>();
  private readonly parties = new Map<string, Party>();
  private closed = false;

  constructor(private readonly store: LockStore) {
    store.onOffer = (ticket) => this.parties.get(ticket)?.wake();
  }

  wait(key: string, wish: Wish): Promise<Grant> {
    return new Promise((resolve, reject) => {
      wish.signal?.throwIfAborted();
      if ((this.lines.get(key)?.started ?? 0) >= MAX_PARTIES_A_KEY) throw new LockBusyError(key);
      this.seat(key, new Waiter(wish, resolve, reject));
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.parties.values()].map((party) => party.close(shuttingDown())));
  }

  private seat(key: string, waiter: Waiter): void {
    if (this.closed) return waiter.refuse(shuttingDown());
    let line = this.lines.get(key);
    if (!line) this.lines.set(key, (line = { started: 0 }));
    // Several keys share the highest of their fences, which would overtake a party's.
    const alone = !waiter.patient || waiter.wish.several;
    if (alone || line.gathering?.claim.ttlMs !== waiter.wish.ttlMs) this.start(line);
    const party = (line.gathering ??= this.form(key, waiter.wish.ttlMs, line));
    party.add(waiter);
    if (alone || line.started === 0 || party.waiters.length >= MAX_PARTY_SIZE) this.start(line);
    else line.timer ??= setTimeout(() => this.start(line), GATHER_MS);
  }

  private form(key: string, ttlMs: number, line: Line): Party {
    const party = new Party(this.store, key, ttlMs, (unserved, released) => {
      this.parties.delete(ticket);
      if (--line.started === 0) {
        if (!line.gathering) this.lines.delete(key);
        // The caller who is leaving often asks again, and would be a party of one if left behind.
        else void Promise.resolve(released).then(() => setImmediate(() => this.start(line)));
      }
      for (const waiter of unserved) this.seat(key, waiter);
    });
    const ticket = party.claim.id;
    this.parties.set(ticket, party);
    return party;
  }

  private start(line: Line): void {
    const party = line.gathering;
    if (!party) return;
    clearTimeout(line.timer);
    line.gathering = line.timer = undefined;
    line.started++;
    void party.seek();
  }
}

import { AsyncLocalStorage } from 'node:async_hooks';
import type { Lock } from '../lock.js';
import type { Hold } from './hold.js';

export interface Scope {
  lock: Lock;
  holds: Hold[];
  outer: Scope | undefined;
}

/** Knows which locks the running call chain holds. */
export class Scopes {
  private readonly storage = new AsyncLocalStorage<Scope>();
  private running = 0;

  async run<T>(scope: Scope, work: (lock: Lock) => T | Promise<T>): Promise<T> {
    this.running++;
    try {
      return await this.storage.run(scope, work, scope.lock);
    } finally {
      // Before Node 24, an enabled storage slows every promise in the process.
      if (--this.running === 0) this.storage.disable();
    }
  }

  /** Work that outlives a holder still carries its scope, so ended scopes are passed over. */
  innermost(): Scope | undefined {
    let scope = this.storage.getStore();
    while (scope && !scope.holds[0]?.open) scope = scope.outer;
    return scope;
  }
}

export function holdOf(key: string, innermost: Scope | undefined): Hold | undefined {
  for (let scope = innermost; scope; scope = scope.outer) {
    const hold = scope.holds.find((candidate) => candidate.key === key && candidate.open);
    if (hold) return hold;
  }
  return undefined;
}

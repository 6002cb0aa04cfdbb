import { Injectable } from '@nestjs/common';
import { hash, verify } from '@node-rs/argon2';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { Problem } from '../../platform/problem.js';

/** OWASP's first choice for argon2id, which is the library's default algorithm. */
const COST = { memoryCost: 19_456, timeCost: 2, parallelism: 1 };
const MAX_WAITING = 128;
const MAX_WAIT_MS = 3_000;

// The same password, typed on another keyboard, may arrive in another Unicode form.
const canonical = (password: string): string => password.normalize('NFKC');

const argon2 = {
  hash: (password: string): Promise<string> => hash(canonical(password), COST),

  /** Takes as long without a stored hash, so that timing does not tell who has an account. */
  verify: async (stored: string | null | undefined, password: string): Promise<boolean> => {
    if (stored) return verify(stored, canonical(password));
    await argon2.hash(password);
    return false;
  },
};

/** Rations password hashing, so that a burst of logins leaves the processor to purchases. */
@Injectable()
export class PasswordHasher {
  private readonly limit = pLimit(availableParallelism() >= 4 ? 2 : 1);

  /** Runs `work` when its turn comes, or refuses as `busy` if that is too far off. */
  async inTurn<T>(work: (hasher: typeof argon2) => Promise<T>): Promise<T> {
    if (this.limit.pendingCount >= MAX_WAITING) throw new Problem('busy');
    const queuedAt = performance.now();
    return this.limit(() => {
      if (performance.now() - queuedAt > MAX_WAIT_MS) throw new Problem('busy');
      return work(argon2);
    });
  }
}

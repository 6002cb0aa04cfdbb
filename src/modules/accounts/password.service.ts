import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { Redis } from 'ioredis';
import { Config } from '../../config/index.js';
import { Problem } from '../../platform/problem.js';
import { LockService } from '../locking/index.js';
import { SessionService } from '../sessions/index.js';
import type { Account, Credentials, PasswordChange } from './account.dto.js';
import { AttemptLimiter, networkOf } from './attempt.limiter.js';
import { LoginService } from './login.service.js';
import { PasswordHasher } from './password.hasher.js';
import type { User } from './user.entity.js';
import { UserRepository } from './user.repository.js';
import { usernameKey } from './username.js';

/** Accounts that have a username and a password. */
@Injectable()
export class PasswordService {
  private readonly failures: AttemptLimiter;
  private readonly registrations: AttemptLimiter;

  constructor(
    private readonly config: Config,
    private readonly users: UserRepository,
    private readonly hasher: PasswordHasher,
    private readonly logins: LoginService,
    private readonly sessions: SessionService,
    private readonly locks: LockService,
    redis: Redis,
  ) {
    this.failures = new AttemptLimiter(redis, 'login_failures', config.loginFailureLimit, 900);
    this.registrations = new AttemptLimiter(redis, 'registrations', config.registrationLimit, 3600);
  }

  async register(request: Request, { username, password }: Credentials): Promise<Account> {
    this.assertEnabled();
    const passwordHash = await this.hasher.inTurn(async ({ hash }) => {
      await this.registrations.count(networkOf(request.ip));
      return hash(password);
    });
    // Rivals for one name take turns. Should the lock fail them, the unique index still decides.
    const id = await this.locks.withLock(
      `register:${usernameKey(username).toString()}`,
      async () =>
        (await this.users.findByName(username))
          ? undefined
          : this.users.insert(username, passwordHash),
      { waitMs: 2_000 },
    );
    if (id === undefined) throw new Problem('username_taken');
    return this.logins.admit(request, { id, passwordHash, blocked: false }, username);
  }

  async login(request: Request, { username, password }: Credentials): Promise<Account> {
    this.assertEnabled();
    const found = await this.users.findByName(username);
    const user = await this.authenticate(request, username, found, password);
    return this.logins.admit(request, user, user.username);
  }

  async change(request: Request, id: number, change: PasswordChange): Promise<void> {
    this.assertEnabled();
    const user = await this.users.find(id);
    if (!user?.passwordHash) {
      throw new Problem('forbidden', { detail: 'This account signs on without a password.' });
    }
    await this.authenticate(request, user.username, user, change.currentPassword);
    const passwordHash = await this.hasher.inTurn(({ hash }) => hash(change.newPassword));
    const changed = await this.users.change(
      { id, passwordHash: user.passwordHash },
      { passwordHash },
      () => this.sessions.revoke(id, { except: request }),
    );
    if (!changed) throw new Problem('invalid_credentials');
  }

  private authenticate(request: Request, name: string, user: User | null, password: string) {
    // With the address in the key, a stranger's failures never lock the owner out.
    const key = `${networkOf(request.ip)}/${usernameKey(name).toString()}`;
    return this.hasher.inTurn(async ({ verify }) => {
      // Counted before the check, so that parallel guesses cannot pass the limit; and within the
      // turn, so that parallel logins with the right password do not reach it.
      await this.failures.count(key);
      const right = await verify(user?.passwordHash, password);
      if (!right || !user) throw new Problem('invalid_credentials');
      await this.failures.reset(key);
      return user;
    });
  }

  private assertEnabled(): void {
    if (this.config.passwordAccounts) return;
    throw new Problem('not_found', { detail: 'Password accounts are turned off.' });
  }
}

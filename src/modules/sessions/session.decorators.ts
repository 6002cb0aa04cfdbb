import { createParamDecorator, SetMetadata, type ExecutionContext } from '@nestjs/common';
import type { Request } from 'express';
import type { StoredSession } from './session.repository.js';

export const RATE_LIMIT = Symbol('rate limit');
export const IDENTITY = Symbol('identity');

export type GuardedRequest = Request & { [IDENTITY]?: StoredSession };

function identityOf(context: ExecutionContext): StoredSession {
  const identity = context.getArgByIndex<GuardedRequest>(0)[IDENTITY];
  if (!identity) throw new Error('@UserId() and @SessionValue() need @UseGuards(SessionGuard)');
  return identity;
}

/** The id that was given to `SessionService.login`. */
export const UserId = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => identityOf(context).userId,
);

/** One field of the session, to read. */
export const SessionValue = createParamDecorator(
  (name: string, context: ExecutionContext) => identityOf(context).fields[name],
);

/** Counts each call of a guarded route against one of the module's `rateLimits`. */
export const RateLimited = (name: string) => SetMetadata(RATE_LIMIT, name);

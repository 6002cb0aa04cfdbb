import { Injectable } from '@nestjs/common';
import { errors, jwtVerify } from 'jose';
import { subtle, type webcrypto } from 'node:crypto';
import { Config } from '../../config/index.js';
import { line } from '../../platform/http/validation.js';
import { Problem } from '../../platform/problem.js';

const MAX_LIFE_SECONDS = 3600;
/** How far the shop's clock may run ahead of this one. */
const CLOCK_LEAD_SECONDS = 60;
const HS256 = { name: 'HMAC', hash: 'SHA-256' };
const displayName = line(255);

function refuse(reason: string): never {
  throw new Problem('invalid_credentials', { detail: `The token was refused: ${reason}.` });
}

/** Checks the tokens with which a shop's backend vouches for its customers. */
@Injectable()
export class SsoVerifier {
  private readonly key: Promise<webcrypto.CryptoKey> | undefined;

  constructor({ ssoSecret }: Config) {
    if (!ssoSecret) return;
    this.key = subtle.importKey('raw', Buffer.from(ssoSecret), HS256, false, ['verify']);
  }

  /** The customer's `sub`, and the name to show: the token's `name`, or else the `sub`. */
  async verify(token: string): Promise<{ sub: string; name: string }> {
    if (!this.key) throw new Problem('not_found', { detail: 'Single sign-on is turned off.' });
    const { payload } = await jwtVerify(token, await this.key, {
      algorithms: ['HS256'],
      audience: 'seckill',
      requiredClaims: ['sub', 'exp'],
      // For `nbf`, which some libraries set to the time of signing. Expiry is held to exactly below.
      clockTolerance: CLOCK_LEAD_SECONDS,
    }).catch((error: unknown) => {
      if (error instanceof errors.JOSEError) refuse(error.message);
      throw error;
    });
    const now = Date.now() / 1000;
    const { sub, exp = Infinity, iat = now, name } = payload;
    if (exp <= now) refuse('it has expired');
    if (exp - Math.min(iat, now + CLOCK_LEAD_SECONDS) > MAX_LIFE_SECONDS) {
      refuse('it lasts over an hour');
    }
    // Lone surrogates all encode to the same bytes, which would merge different customers.
    if (typeof sub !== 'string' || !/^\P{Cs}{1,255}$/u.test(sub)) {
      refuse('"sub" must be a string of 1 to 255 characters');
    }
    return { sub, name: (name !== undefined && displayName.safeParse(name).data) || sub };
  }
}

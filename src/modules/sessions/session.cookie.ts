import { Inject, Injectable } from '@nestjs/common';
import type { Request, Response } from 'express';
import { LRUCache } from 'lru-cache';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { unescape } from 'node:querystring';
import { SETTINGS, type Settings } from './sessions.options.js';

const sign = (id: string, secret: string): string =>
  createHmac('sha256', secret).update(id).digest('base64').replace(/=+$/, '');

const same = (a: Buffer, b: Buffer): boolean => a.length === b.length && timingSafeEqual(a, b);

/** express-session's signed cookie, `s:<id>.<signature>`, for routes on which it does not run. */
@Injectable()
export class SessionCookie {
  readonly name: string;
  private readonly pattern: RegExp;
  /** Saves an HMAC a request. It says who issued an id, and nothing about the session's life. */
  private readonly signatures = new LRUCache<string, Buffer>({ max: 50_000 });

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {
    this.name = settings.cookie.name;
    this.pattern = new RegExp(`(?:^|;)\\s*${this.name.replaceAll('.', '\\.')}="?([^;"\\s]*)`);
  }

  /** The session id in the request's cookie, if one of the secrets signed it. */
  read(request: Request): string | undefined {
    const value = unescape(this.pattern.exec(request.headers.cookie ?? '')?.[1] ?? '');
    const dot = value.lastIndexOf('.');
    if (dot < 0 || !value.startsWith('s:')) return undefined;
    const id = value.slice(2, dot);
    const given = Buffer.from(value.slice(dot + 1));
    const known = this.signatures.get(id);
    if (known && same(known, given)) return id;
    for (const secret of this.settings.secrets) {
      // Not `Buffer.from`: a cached slice of Node's shared pool would keep the whole pool alive.
      const expected = Buffer.alloc(43, sign(id, secret));
      if (!same(expected, given)) continue;
      this.signatures.set(id, expected);
      return id;
    }
    return undefined;
  }

  attributes(request: Request, maxAgeMs?: number) {
    const { idleSeconds, lifetimeSeconds, cookie } = this.settings;
    return {
      path: '/',
      httpOnly: true,
      secure: request.secure,
      sameSite: cookie.sameSite,
      domain: cookie.domain,
      maxAge: maxAgeMs ?? Math.min(idleSeconds, lifetimeSeconds) * 1000,
    };
  }

  /** Sends the cookie again, with a later expiry and the newest secret's signature. */
  renew(request: Request, id: string, maxAgeMs: number): void {
    const value = `s:${id}.${sign(id, this.settings.secrets[0])}`;
    request.res?.cookie(this.name, value, this.attributes(request, maxAgeMs));
  }

  /** Takes back a renewal that has not been sent yet. */
  retract(response: Response): void {
    const lines = [response.getHeader('Set-Cookie') ?? []].flat().map(String);
    response.setHeader(
      'Set-Cookie',
      lines.filter((line) => !line.startsWith(`${this.name}=`)),
    );
  }

  clear(request: Request): void {
    this.retract(request.res!);
    request.res!.clearCookie(this.name, this.attributes(request));
  }
}

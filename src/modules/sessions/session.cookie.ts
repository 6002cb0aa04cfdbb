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
  /**
   * Ids by cookie value, which saves an HMAC a request. It says who issued an id, and nothing about
   * the session's life. Values are found by a seeded hash, so a near miss takes no longer.
   */
  private readonly verified = new LRUCache<string, string>({ max: 50_000 });

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {
    this.name = settings.cookie.name;
    this.pattern = new RegExp(`(?:^|;)\\s*${this.name.replaceAll('.', '\\.')}="?([^;"\\s]*)`);
  }

  /** The session id in the request's cookie, if one of the secrets signed it. */
  read(request: Request): string | undefined {
    const raw = this.pattern.exec(request.headers.cookie ?? '')?.[1] ?? '';
    return this.verified.get(raw) ?? this.verify(raw);
  }

  private verify(slice: string): string | undefined {
    // A copy: a cached slice of the header would keep all of the request's cookies alive.
    const raw = Buffer.from(slice).toString();
    const value = unescape(raw);
    const dot = value.lastIndexOf('.');
    if (dot < 0 || !value.startsWith('s:')) return undefined;
    const id = value.slice(2, dot);
    const given = Buffer.from(value.slice(dot + 1));
    if (!this.settings.secrets.some((secret) => same(Buffer.from(sign(id, secret)), given))) {
      return undefined;
    }
    this.verified.set(raw, id);
    return id;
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

import type { NextFunction, Request, Response } from 'express';
import readBody from 'raw-body';
import { Problem } from '../problem.js';

const LIMIT_BYTES = 16 * 1024;
const JSON_TYPE = /^application\/json\s*(;|$)/i;

// It drops a byte order mark, and refuses another encoding rather than store damaged text.
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Reads a JSON body, without the encoding that `express.json()` negotiates for each request. */
export function jsonBody(request: Request, _response: Response, next: NextFunction): void {
  const { 'content-type': type = '', 'content-length': length } = request.headers;
  if (!JSON_TYPE.test(type)) return next();
  readBody(request, { length, limit: LIMIT_BYTES }, (error, bytes) => {
    if (error) {
      // The client gets its answer only if it can finish sending.
      request.resume();
      return next(error);
    }
    try {
      if (bytes.length > 0) request.body = JSON.parse(utf8.decode(bytes)) as unknown;
    } catch (failure) {
      if (!(failure instanceof SyntaxError)) return next(new Problem('unsupported_media_type'));
      // The parser's own message quotes the body, which may hold a password.
      return next(new Problem('invalid_request', { detail: 'The body is not valid JSON.' }));
    }
    next();
  });
}

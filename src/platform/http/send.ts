import type { ServerResponse } from 'node:http';

/** `response.json()` without the content negotiation and cache checks that this API never uses. */
export function sendJson(
  response: ServerResponse,
  status: number,
  body: object,
  type = 'application/json; charset=utf-8',
): void {
  response.statusCode = status;
  response.setHeader('Content-Type', type);
  response.end(JSON.stringify(body));
}

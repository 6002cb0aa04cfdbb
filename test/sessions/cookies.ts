import { Client } from '../support/index.js';

/** The session id inside a client's cookie. */
export const idOf = (client: Client): string =>
  /^s:(.*)\./.exec(decodeURIComponent(client.cookies.get('connect.sid')!))![1]!;

export const keyOf = (client: Client): string => `sess:${idOf(client)}`;

/** A client that keeps sending the cookie that `client` has now, whatever happens to it. */
export const frozenCopy = (client: Client): Client =>
  new Client(client.url, { cookie: client.cookie });

/** The status of `GET /api/auth/me`. */
export const statusOf = async (client: Client): Promise<number> =>
  (await client.get('/api/auth/me')).status;

import type { RedisOptions } from 'ioredis';

const FORM =
  /^(?<scheme>rediss?)(?<sentinel>\+sentinel)?:\/\/(?:(?<auth>.*)@)?(?<hosts>[^/?#@]+)(?<path>\/[^?#]*)?$/i;

function address(text: string, defaultPort: number): { host: string; port: number } {
  const { hostname, port } = new URL(`redis://${text.trim()}`);
  return { host: hostname.replace(/^\[|\]$/g, ''), port: port ? Number(port) : defaultPort };
}

/**
 * Reads `redis[s]://[user:password@]host[:port][/db]` or
 * `redis[s]+sentinel://[user:password@]host[:port],host[:port]/master[/db]`.
 * Its errors never repeat the URL, which may hold a password.
 */
export function parseRedisUrl(url: string): RedisOptions {
  const { scheme, sentinel, auth, hosts, path = '' } = FORM.exec(url.trim())?.groups ?? {};
  if (!scheme || !hosts) {
    throw new Error('must look like redis://:password@host:6379 (or rediss://, redis+sentinel://)');
  }
  const [username, ...rest] = auth?.split(':').map(decodeURIComponent) ?? [];
  const credentials = { username: username || undefined, password: rest.join(':') || undefined };
  const segments = path.split('/').filter(Boolean);
  const name = sentinel ? segments.shift() : undefined;
  if (sentinel && !name) throw new Error('must name the Sentinel master, as in …:26379/mymaster');
  if (!/^\d*$/.test(segments.join('/'))) throw new Error('must end in a database number, if any');
  const secure = scheme.toLowerCase() === 'rediss';
  const common = {
    ...credentials,
    ...(segments[0] !== undefined && { db: Number(segments[0]) }),
  };
  if (!sentinel) {
    const server = address(hosts, 6379);
    // Hosted Redis is routed by server name, which TLS forbids to be an IP address.
    const servername = /^[\d.]+$|:/.test(server.host) ? undefined : server.host;
    return { ...common, ...server, ...(secure && { tls: { servername } }) };
  }
  return {
    ...common,
    name,
    sentinels: hosts.split(',').map((host) => address(host, 26379)),
    sentinelUsername: credentials.username,
    sentinelPassword: credentials.password,
    sentinelCommandTimeout: 1_000,
    failoverDetector: true,
    ...(secure && { tls: {}, sentinelTLS: {}, enableTLSForSentinelMode: true }),
  };
}

/** The same server, with the choice of database left open. */
export function withoutDatabase(url: string): string {
  return parseRedisUrl(url).db === undefined ? url : url.replace(/\/\d+\/*$/, '');
}

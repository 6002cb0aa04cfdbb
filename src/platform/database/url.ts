import { isIP } from 'node:net';

export interface DatabaseAddress {
  host: string;
  port: number;
  username: string;
  password: string;
  database: string;
  ssl: { verifyIdentity: true } | undefined;
  /** Without TLS, MySQL's default login trusts whatever key the other end sends. */
  allowPublicKeyRetrieval: boolean;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/i;
const FORM =
  /^(?:mysql|mariadb):\/\/(?<auth>.+)@(?<host>[^/?#@]+)\/(?<name>[^/?#]+)(?:\?(?<query>.*))?$/i;

/**
 * Reads `mysql://user:password@host[:port]/name[?ssl=true|allowPublicKeyRetrieval=true]`.
 * Its errors never repeat the URL, which holds a password.
 */
export function parseDatabaseUrl(url: string): DatabaseAddress {
  const { auth, host, name, query = '' } = FORM.exec(url.trim())?.groups ?? {};
  if (!auth || !host || !name)
    throw new Error('must look like mysql://user:password@host:3306/name');
  const options = query.toLowerCase().split('&').filter(Boolean);
  // An option that was ignored could leave a connection unencrypted.
  if (!options.every((option) => /^(ssl|allowpublickeyretrieval)=(true|false)$/.test(option))) {
    throw new Error('takes only the options ssl=true and allowPublicKeyRetrieval=true');
  }
  const { hostname, port } = new URL(`mysql://${host}`);
  const bareHost = hostname.replace(/^\[|\]$/g, '');
  if (options.includes('ssl=true') && isIP(bareHost)) {
    throw new Error(
      'needs a host name with ssl=true: mysql2 cannot check a certificate for an IP address',
    );
  }
  const [username = '', ...password] = auth.split(':').map(decodeURIComponent);
  return {
    host: bareHost,
    port: Number(port || 3306),
    username,
    password: password.join(':'),
    database: decodeURIComponent(name),
    ssl: options.includes('ssl=true') ? { verifyIdentity: true } : undefined,
    allowPublicKeyRetrieval:
      options.includes('allowpublickeyretrieval=true') || LOOPBACK.test(hostname),
  };
}

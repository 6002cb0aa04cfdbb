export interface DatabaseAddress {
  host: string;
  port: number;
  username: string;
  password: string;
  database: string;
  ssl: { verifyIdentity: true } | undefined;
}

const FORM =
  /^(?:mysql|mariadb):\/\/(?<auth>.+)@(?<host>[^/?#@]+)\/(?<name>[^/?#]+)(?:\?(?<query>.*))?$/i;

/**
 * Reads `mysql://user:password@host[:port]/name[?ssl=true]`.
 * Its errors never repeat the URL, which holds a password.
 */
export function parseDatabaseUrl(url: string): DatabaseAddress {
  const { auth, host, name, query = 'ssl=false' } = FORM.exec(url.trim())?.groups ?? {};
  if (!auth || !host || !name)
    throw new Error('must look like mysql://user:password@host:3306/name');
  // An option that was ignored could leave a connection unencrypted.
  if (!/^ssl=(true|false)$/i.test(query)) throw new Error('takes one option only: ?ssl=true');
  const { hostname, port } = new URL(`mysql://${host}`);
  const [username = '', ...password] = auth.split(':').map(decodeURIComponent);
  return {
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || 3306),
    username,
    password: password.join(':'),
    database: decodeURIComponent(name),
    ssl: /true/i.test(query) ? { verifyIdentity: true } : undefined,
  };
}

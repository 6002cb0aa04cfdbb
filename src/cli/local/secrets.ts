import { randomBytes } from 'node:crypto';

export const newSecret = (): string => randomBytes(32).toString('hex');

export type Secrets = ReturnType<typeof newSecrets>;

export function newSecrets() {
  return { ADMIN_TOKEN: newSecret(), SESSION_SECRET: newSecret(), SSO_SECRET: newSecret() };
}

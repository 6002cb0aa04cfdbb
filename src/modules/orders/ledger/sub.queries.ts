import type { Sql } from '../../../platform/database/pipeline.js';

/** The shop's own ids of those users who came through single sign-on. */
export async function readSubs(db: Sql, userIds: number[]): Promise<Map<number, string>> {
  if (userIds.length === 0) return new Map();
  const rows = await db.query<{ id: number; sub: Buffer }[]>(
    'SELECT id, sub FROM sec_user WHERE id IN (?) AND sub IS NOT NULL',
    [[...new Set(userIds)]],
  );
  return new Map(rows.map(({ id, sub }) => [id, sub.toString()]));
}

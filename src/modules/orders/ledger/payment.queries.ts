import type { Sql } from '../../../platform/database/pipeline.js';
import { groupBy } from '../../../platform/collections.js';

export interface Payment {
  sn: string;
  paymentId: string;
  /** The verdict of the first call, which a repeat gets again. */
  accepted: boolean;
  receivedAtMs: number;
}

/** Payments by sn, oldest first. */
export async function readPayments(db: Sql, sns: string[]): Promise<Map<string, Payment[]>> {
  if (sns.length === 0) return new Map();
  const rows = await db.query<{ sn: string; id: Buffer; accepted: number; atMs: number }[]>(
    `SELECT sn, payment_id AS id, accepted, received_at_ms AS atMs FROM sec_payment
     WHERE sn IN (?) ORDER BY received_at_ms`,
    [sns],
  );
  const payments = rows.map(({ sn, id, accepted, atMs }) => ({
    sn,
    paymentId: id.toString(),
    accepted: accepted === 1,
    receivedAtMs: atMs,
  }));
  return groupBy(payments, ({ sn }) => sn);
}

export async function insertPayments(tx: Sql, payments: Payment[]): Promise<void> {
  if (payments.length === 0) return;
  const rows = payments.map((one) => [one.sn, one.paymentId, one.accepted, one.receivedAtMs]);
  await tx.query('INSERT INTO sec_payment VALUES ?', [rows]);
}

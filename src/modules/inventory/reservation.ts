export interface ReserveRequest {
  sn: string;
  goodsId: number;
  userId: number;
  quantity: number;
}

/** Tokens that were taken for an order that may not be written yet. */
export interface Reservation extends ReserveRequest {
  /** On Redis's clock. It tells two reservations with one sn apart. */
  reservedAtMs: number;
  /** The load of the item under which it was read. It may be written only while that load stands. */
  epoch: string;
}

export const toEntry = ({ userId, quantity, reservedAtMs }: Reservation): string =>
  `${userId}:${quantity}:${reservedAtMs}`;

export function fromEntry(goodsId: number, epoch: string, sn: string, entry: string): Reservation {
  const [userId = 0, quantity = 0, reservedAtMs = 0] = entry.split(':').map(Number);
  return { sn, goodsId, userId, quantity, reservedAtMs, epoch };
}

export const isEntry = (entry: string): boolean => /^\d+:\d+:\d+$/.test(entry);

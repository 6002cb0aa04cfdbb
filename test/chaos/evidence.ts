/** What one run leaves for the checker: plain data. Times are this machine's Unix milliseconds. */
export interface Evidence {
  offers: Offer[];
  answers: Answer[];
  /** The items as MySQL showed them, again and again, while the faults went on. */
  samples: ItemRow[];
  /** The items once they were whole again without a buyer's help, or when the wait was given up. */
  recovery: { afterMs: number; items: Shelved[] };
  /** Both stores after the buy-out. */
  books: Books;
  /** Whether a fault could have taken sessions with it. */
  redisLostData: boolean;
  /** Servers that ended although no fault ended them. */
  crashes: string[];
}

/** An item as it was put on sale. */
export interface Offer {
  id: number;
  stock: number;
  perUserLimit: number | null;
  paymentWindowSeconds: number | null;
}

export interface Question {
  action: 'login' | 'buy' | 'poll' | 'pay' | 'cancel';
  userId: number;
  goodsId?: number;
  quantity?: number;
  key?: string;
  /** The order that was asked about, or that the answer named. */
  sn?: string;
  paymentId?: string;
}

export interface Answer extends Question {
  sentAt: number;
  answeredAt: number;
  /** 0 if the connection failed. */
  status: number;
  code?: string;
  orderStatus?: string;
  retryAfter?: string;
}

export interface ItemRow {
  id: number;
  stock: number;
  left: number;
  /** Units in live orders. */
  ordered: number;
  /** The most live units that one buyer has. */
  mostPerUser: number;
}

export type Shelved = ItemRow & { tokens: number };

export interface OrderRow {
  sn: string;
  goodsId: number;
  userId: number;
  quantity: number;
  status: string;
  reservedAt: number;
}

export interface Books {
  items: Shelved[];
  orders: OrderRow[];
  payments: { sn: string; paymentId: string; accepted: number }[];
}

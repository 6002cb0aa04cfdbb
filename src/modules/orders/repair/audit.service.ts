import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EntityManager } from 'typeorm';
import { z } from 'zod';
import { Batcher } from '../../../platform/batcher.js';
import { Database } from '../../../platform/database/database.js';
import { Inventory } from '../../inventory/index.js';
import { lockGoods, readGoods } from '../ledger/goods.queries.js';
import { countLiveUnits } from '../ledger/order.queries.js';
import { compare } from './books.js';

const count = (example: number, description: string) => z.int().meta({ example, description });

export const auditSchema = z.object({
  stock: count(100, 'Units put on sale.'),
  stockAvail: count(60, 'Units left in MySQL.'),
  ordered: count(40, 'Units in live orders.'),
  queued: count(2, 'Units reserved and not yet written.'),
  tokens: count(58, 'Tokens in Redis.'),
  balanced: z.boolean().meta({ example: true }),
});
export type AuditView = z.infer<typeof auditSchema>;

const FOLLOW_UP_TRIES = 20;
const FOLLOW_UP_PAUSE_MS = 25;

/** Counts an item afresh in both stores, as of one instant. It reports and never repairs. */
@Injectable()
export class Audit {
  // One at a time: an audit takes two connections, and many at once could take them all.
  private readonly turns = new Batcher(
    async ([goodsId]: number[]) => [await this.count(goodsId!)],
    { maxSize: () => 1, maxWaiting: 100 },
  );

  constructor(
    private readonly database: Database,
    private readonly inventory: Inventory,
  ) {}

  run(goodsId: number): Promise<AuditView | undefined> {
    return this.turns.add(goodsId);
  }

  /** Orders are summed from a snapshot taken under the row lock, so the sale need not wait. */
  private count(goodsId: number): Promise<AuditView | undefined> {
    return this.database.run(async (db) => {
      await db.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
      return db.transaction(async (snapshot) => {
        const books = await this.database.transaction((tx) => this.freeze(tx, snapshot, goodsId));
        if (!books) return undefined;
        const { stock, stockAvail, finished } = books.item;
        const { queued, shelf } = books;
        const ordered = await countLiveUnits(snapshot, goodsId);
        const onSale = finished ? 0 : Math.max(0, stockAvail - queued);
        const balanced = stock === stockAvail + ordered && shelf.tokens === onSale;
        return { stock, stockAvail, ordered, queued, tokens: shelf.tokens, balanced };
      });
    });
  }

  private async freeze(tx: EntityManager, snapshot: EntityManager, goodsId: number) {
    const item = await lockGoods(tx, goodsId);
    if (!item) return undefined;
    // A transaction's first read fixes its snapshot.
    await readGoods(snapshot, [goodsId]);
    for (let tries = 1; ; tries++) {
      const books = await compare(tx, this.inventory, item);
      // What committed just before the lock was granted may still be on its way to Redis.
      if (books.agree || item.finished || tries === FOLLOW_UP_TRIES) return { item, ...books };
      await sleep(FOLLOW_UP_PAUSE_MS);
    }
  }
}

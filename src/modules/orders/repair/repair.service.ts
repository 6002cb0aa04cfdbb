import { Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { Database } from '../../../platform/database/database.js';
import { metrics } from '../../../platform/metrics.js';
import { Inventory, type Reservation } from '../../inventory/index.js';
import { Locked } from '../../locking/index.js';
import { pageBuyers } from '../ledger/buyer.queries.js';
import { Goods } from '../ledger/goods.entity.js';
import { lockGoods } from '../ledger/goods.queries.js';
import { searchOrders } from '../search/search.queries.js';
import { compare, isOver, rulesOf } from './books.js';

/** Long enough to load a million buyers' counts. */
const DEADLINE_MS = 15_000;
const RECENT_ORDERS = 1_000;

/** Makes Redis agree with MySQL: first load, lost or old data, and the end of a sale. */
@Injectable()
export class Repair {
  private readonly running = new Map<number, Promise<void>>();

  constructor(
    private readonly database: Database,
    private readonly inventory: Inventory,
  ) {}

  /** Joins this replica's running repair of the item, or starts one. A crowd shares one repair. */
  soon(goodsId: number): Promise<void> {
    let repair = this.running.get(goodsId);
    if (!repair) {
      repair = this.run(goodsId).finally(() => this.running.delete(goodsId));
      this.running.set(goodsId, repair);
    }
    return repair;
  }

  /**
   * Changes nothing if the stores agree. The row lock is what makes it right; the Redis lock keeps
   * the other replicas from each tying up a MySQL connection while they wait.
   */
  @Locked((goodsId: number) => `repair:${goodsId}`, { ttlMs: 5_000, waitMs: 2_000 })
  async run(goodsId: number): Promise<void> {
    const kind = await this.database.transaction((tx) => this.mend(tx, goodsId), DEADLINE_MS);
    if (kind) metrics.repairs.inc({ kind });
  }

  private async mend(tx: EntityManager, goodsId: number) {
    const item = await lockGoods(tx, goodsId);
    if (!item) return undefined;
    const { shelf, unsettled, agree } = await compare(tx, this.inventory, item);
    // Random, because a counter would be used twice if this transaction did not commit.
    const epoch = randomBytes(8).toString('hex');
    if (isOver(item, shelf) && (await this.inventory.retire(goodsId))) {
      await tx.update(Goods, goodsId, { epoch, finished: true });
      return 'retired';
    }
    if (agree) return undefined;
    await tx.update(Goods, goodsId, { epoch, finished: false });
    return this.load(tx, item, epoch, unsettled);
  }

  private async load(tx: EntityManager, item: Goods, epoch: string, unsettled: Reservation[]) {
    const recent = await searchOrders(tx, { goodsId: item.id, limit: RECENT_ORDERS });
    return this.inventory.load({
      goodsId: item.id,
      epoch,
      lastEpoch: item.epoch,
      version: item.version,
      avail: item.stockAvail,
      held: item.held,
      rules: rulesOf(item),
      buyers: item.perUserLimit === null ? [] : pageBuyers(tx, item.id),
      unsettled,
      recentSns: recent.items.map(({ sn }) => sn),
    });
  }
}

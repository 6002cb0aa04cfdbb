import { Injectable } from '@nestjs/common';
import { Batcher } from '../../../platform/batcher.js';
import { Database } from '../../../platform/database/database.js';
import { readGoods, type GoodsRow } from '../ledger/goods.queries.js';
import type { Order } from '../ledger/order.entity.js';
import { readOrders } from '../ledger/order.queries.js';

interface Probe {
  goodsId: number;
  sn: string;
}

export interface Found {
  item: GoodsRow | undefined;
  order: Order | undefined;
}

/** Asks MySQL about an sn and its item. All the callers that are waiting share two queries. */
@Injectable()
export class OrderProbe {
  private readonly batcher = new Batcher((probes: Probe[]) => this.read(probes));

  constructor(private readonly database: Database) {}

  /** If there is no order, no reservation from before the item's epoch can still make one. */
  find(probe: Probe): Promise<Found> {
    return this.batcher.add(probe);
  }

  private read(probes: Probe[]): Promise<Found[]> {
    const ids = probes.map(({ goodsId }) => goodsId);
    const sns = probes.map(({ sn }) => sn);
    return this.database.run(async (db) => {
      // The items come first: whatever an older epoch wrote was committed before this read.
      const goods = await readGoods(db, ids);
      const orders = await readOrders(db, sns);
      return probes.map(({ goodsId, sn }) => ({ item: goods.get(goodsId), order: orders.get(sn) }));
    });
  }
}

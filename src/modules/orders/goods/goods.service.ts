import { Injectable } from '@nestjs/common';
import { Batcher } from '../../../platform/batcher.js';
import { Database } from '../../../platform/database/database.js';
import { toPage, type Page } from '../../../platform/http/paging.js';
import { Inventory } from '../../inventory/index.js';
import { MAX_GOODS_ID, newestGoods, readGoods, type GoodsRow } from '../ledger/goods.queries.js';
import { toGoodsView, type GoodsView } from './goods.dto.js';

export interface GoodsQuery {
  limit: number;
  cursor?: number | undefined;
}

/** Reads goods. A crowd shares its reads, and each is made after it was asked for: no cache. */
@Injectable()
export class GoodsService {
  private readonly items = new Batcher((ids: number[]) => this.readItems(ids));
  private readonly pages = new Batcher((queries: GoodsQuery[]) => this.readPages(queries));

  constructor(
    private readonly database: Database,
    private readonly inventory: Inventory,
  ) {}

  find(id: number): Promise<GoodsView | undefined> {
    return this.items.add(id);
  }

  /** Newest first. */
  list(query: GoodsQuery): Promise<Page<GoodsView>> {
    return this.pages.add(query);
  }

  private async readItems(ids: number[]): Promise<(GoodsView | undefined)[]> {
    const rows = await this.database.run((db) => readGoods(db, ids));
    const views = new Map((await this.toViews([...rows.values()])).map((view) => [view.id, view]));
    return ids.map((id) => views.get(id));
  }

  private async readPages(queries: GoodsQuery[]): Promise<Page<GoodsView>[]> {
    const pages = new Map<string, Page<GoodsView>>();
    const results = [];
    for (const { limit, cursor = MAX_GOODS_ID + 1 } of queries) {
      const key = `${limit}:${cursor}`;
      if (!pages.has(key)) {
        const rows = await this.database.run((db) => newestGoods(db, cursor, limit + 1));
        pages.set(key, toPage(await this.toViews(rows), limit));
      }
      results.push(pages.get(key)!);
    }
    return results;
  }

  private async toViews(rows: GoodsRow[]): Promise<GoodsView[]> {
    // The shop window stays up while Redis is down. Its connection reports the outage.
    const shelves = await this.inventory.inspect(rows.map(({ id }) => id)).catch(() => []);
    return rows.map((row, index) => toGoodsView(row, shelves[index]));
  }
}

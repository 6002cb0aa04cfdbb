import { Controller, Post } from '@nestjs/common';
import pLimit from 'p-limit';
import { LockService } from 'seckill-server/locking';
import { GoodsId, UserId } from './auth.controller.js';
import { newOrder, Shop, soldOut } from './shop.js';

/** 3. Count down in Redis under WATCH and MULTI. Of those who read one count, one wins. */
@Controller('api/orders')
export class OptimisticController {
  /** Each attempt needs a connection of its own, and more rivals would only lose more often. */
  private readonly inTurn = pLimit(8);

  constructor(
    private readonly shop: Shop,
    private readonly locks: LockService,
  ) {}

  @Post()
  async buy(@GoodsId() goodsId: number, @UserId() userId: number) {
    const counter = `stock:${goodsId}`;
    const taken = await this.inTurn(() =>
      this.locks.optimistic(counter, async (redis, multi) => {
        const stock = Number(await redis.get(counter));
        if (stock > 0) multi.set(counter, stock - 1);
        return stock > 0;
      }),
    );
    if (!taken) throw soldOut();
    try {
      return await this.shop.write(newOrder(goodsId, userId));
    } catch (error) {
      await this.shop.redis.incr(counter);
      throw error;
    }
  }
}

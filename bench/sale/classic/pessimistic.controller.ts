import { Controller, Post } from '@nestjs/common';
import { Locked } from 'seckill-server/locking';
import { GoodsId, UserId } from './auth.controller.js';
import { newOrder, Shop, soldOut } from './shop.js';

/**
 * 2. The same read and write, one buyer at a time. A buyer waits up to `waitMs` for the lock, and
 * is then told "busy, try again".
 */
export function pessimisticController(waitMs: number) {
  @Controller('api/orders')
  class PessimisticController {
    constructor(private readonly shop: Shop) {}

    @Post()
    @Locked((goodsId: number) => `goods:${goodsId}`, { waitMs })
    async buy(@GoodsId() goodsId: number, @UserId() userId: number) {
      const stock = await this.shop.readStock(goodsId);
      if (stock < 1) throw soldOut();
      return this.shop.writeWithStock(newOrder(goodsId, userId), stock - 1);
    }
  }
  return PessimisticController;
}

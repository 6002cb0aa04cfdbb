import { Controller, Post } from '@nestjs/common';
import { GoodsId, UserId } from './auth.controller.js';
import { newOrder, Shop, soldOut } from './shop.js';

/** 1. Read the stock, then write. Buyers who read the same stock all get the same unit. */
@Controller('api/orders')
export class UnguardedController {
  constructor(private readonly shop: Shop) {}

  @Post()
  async buy(@GoodsId() goodsId: number, @UserId() userId: number) {
    const stock = await this.shop.readStock(goodsId);
    if (stock < 1) throw soldOut();
    return this.shop.writeWithStock(newOrder(goodsId, userId), stock - 1);
  }
}

import { Controller, Post } from '@nestjs/common';
import { GoodsId, UserId } from './auth.controller.js';
import { newOrder, Shop, soldOut } from './shop.js';

/** 4. The baseline. Pop a token, then one transaction. Those who get none never reach MySQL. */
@Controller('api/orders')
export class TokensController {
  constructor(private readonly shop: Shop) {}

  @Post()
  async buy(@GoodsId() goodsId: number, @UserId() userId: number) {
    const token = await this.shop.redis.lpop(`tokens:${goodsId}`);
    if (!token) throw soldOut();
    try {
      return await this.shop.write(newOrder(goodsId, userId));
    } catch (error) {
      await this.shop.redis.rpush(`tokens:${goodsId}`, token);
      throw error;
    }
  }
}

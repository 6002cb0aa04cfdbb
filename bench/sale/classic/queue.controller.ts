import { Controller, HttpCode, Logger, Post, type OnModuleInit } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { GoodsId, UserId } from './auth.controller.js';
import { newOrder, Shop, soldOut, type Order } from './shop.js';

/** 5. Pop a token, enqueue, and answer "queued". A worker writes the orders one at a time. */
@Controller('api/orders')
export class QueueController implements OnModuleInit {
  constructor(private readonly shop: Shop) {}

  @Post()
  @HttpCode(202)
  async buy(@GoodsId() goodsId: number, @UserId() userId: number) {
    if (!(await this.shop.redis.lpop(`tokens:${goodsId}`))) throw soldOut();
    const order = newOrder(goodsId, userId);
    await this.shop.redis.rpush('queue', JSON.stringify(order));
    return order;
  }

  onModuleInit(): void {
    void this.work();
  }

  private async work(): Promise<never> {
    const blocking = this.shop.redis.duplicate();
    for (;;) {
      const [, job] = (await blocking.blpop('queue', 0))!;
      try {
        await this.shop.write(JSON.parse(job) as Order);
      } catch (error) {
        Logger.warn(`Requeued an order: ${String(error)}`);
        await this.shop.redis.rpush('queue', job);
        await sleep(100);
      }
    }
  }
}

import { Controller, Get, HttpCode, Param, Post, Query, UseGuards } from '@nestjs/common';
import { ApiCookieAuth, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { Documented } from '../../platform/http/documented.js';
import { pageQuery, pageSchema, type Page } from '../../platform/http/paging.js';
import { SessionGuard, UserId } from '../sessions/index.js';
import { orderSchema, snParam, type OrderView } from './order.dto.js';
import { OrdersService } from './orders.service.js';
import { OrderSearch } from './search/search.service.js';

const listQuery = z.object(pageQuery);

@ApiTags('Orders')
@ApiCookieAuth()
@UseGuards(SessionGuard)
@Controller('api/orders')
export class OrdersController {
  constructor(
    private readonly orders: OrdersService,
    private readonly search: OrderSearch,
  ) {}

  @Get()
  @Documented('List your orders, newest first', { 200: pageSchema(orderSchema) })
  list(
    @UserId() userId: number,
    @Query({ schema: listQuery }) query: z.infer<typeof listQuery>,
  ): Promise<Page<OrderView>> {
    return this.search.forBuyer({ ...query, userId });
  }

  @Get(':sn')
  @Documented('Read one of your orders, queued or written', { 200: orderSchema }, 'not_found')
  async find(
    @UserId() userId: number,
    @Param('sn', { schema: snParam }) sn: string,
  ): Promise<OrderView> {
    return (await this.orders.find(sn, userId)).view;
  }

  @Post(':sn/cancel')
  @HttpCode(200)
  @Documented(
    'Cancel an order that awaits payment',
    { 200: orderSchema },
    'not_found',
    'invalid_state',
  )
  async cancel(
    @UserId() userId: number,
    @Param('sn', { schema: snParam }) sn: string,
  ): Promise<OrderView> {
    return (await this.orders.change(sn, { action: 'buyer_cancel' }, userId)).view;
  }
}

import { Body, Controller, Get, HttpCode, Param, Post, Query, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { z } from 'zod';
import { AdminOnly } from '../../platform/http/admin.guard.js';
import { Documented } from '../../platform/http/documented.js';
import { pageQuery, pageSchema } from '../../platform/http/paging.js';
import { body, line, positiveParam } from '../../platform/http/validation.js';
import { STATUSES } from './ledger/order.entity.js';
import { adminOrderSchema, snParam, type AdminOrderView } from './order.dto.js';
import { OrdersService } from './orders.service.js';
import { OrderExport } from './search/export.service.js';
import { OrderSearch, type OwnedView } from './search/search.service.js';

const oneOf = <const Word extends string>(words: readonly Word[]) =>
  z.preprocess(
    (value) => (typeof value === 'string' ? value.trim().toLowerCase() : value),
    z.enum(words),
  );

// Strict, because a misspelt filter would otherwise list, or export, everything.
const searchQuery = z.strictObject({
  goodsId: positiveParam().optional(),
  userId: positiveParam().optional(),
  status: oneOf(STATUSES).optional(),
  format: oneOf(['json', 'csv']).optional().describe('`csv` streams every match, not a page.'),
  ...pageQuery,
});

const paySchema = body({ paymentId: line(255).meta({ example: 'pay_3Mq8' }) });

const Sn = () => Param('sn', { schema: snParam });

@ApiTags('Admin: orders')
@AdminOnly()
@Controller('api/admin/orders')
export class AdminOrdersController {
  constructor(
    private readonly orders: OrdersService,
    private readonly search: OrderSearch,
    private readonly exports: OrderExport,
  ) {}

  @Get()
  @Documented('Search or export orders, newest first', { 200: pageSchema(adminOrderSchema) })
  async list(
    @Query({ schema: searchQuery }) { format, ...query }: z.infer<typeof searchQuery>,
    @Res() response: Response,
  ): Promise<void> {
    if (format === 'csv') await this.exports.send(query, response);
    else response.json(await this.search.forAdmin(query));
  }

  @Get(':sn')
  @Documented('Read any order', { 200: adminOrderSchema }, 'not_found')
  async find(@Sn() sn: string): Promise<AdminOrderView> {
    return this.detail(await this.orders.find(sn));
  }

  @Post(':sn/pay')
  @HttpCode(200)
  @Documented('Record a payment', { 200: adminOrderSchema }, 'not_found', 'refund_due')
  async pay(
    @Sn() sn: string,
    @Body({ schema: paySchema }) { paymentId }: z.infer<typeof paySchema>,
  ): Promise<AdminOrderView> {
    return this.detail(await this.orders.change(sn, { action: 'pay', paymentId }));
  }

  @Post(':sn/cancel')
  @HttpCode(200)
  @Documented('Cancel any live order', { 200: adminOrderSchema }, 'not_found', 'invalid_state')
  async cancel(@Sn() sn: string): Promise<AdminOrderView> {
    return this.detail(await this.orders.change(sn, { action: 'admin_cancel' }));
  }

  private async detail(order: OwnedView): Promise<AdminOrderView> {
    return (await this.search.detail([order]))[0]!;
  }
}

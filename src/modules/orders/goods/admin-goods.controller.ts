import { Body, Controller, Get, HttpCode, Param, Patch, Post, Req } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Request } from 'express';
import { AdminOnly } from '../../../platform/http/admin.guard.js';
import { Documented } from '../../../platform/http/documented.js';
import { ApiIdempotencyKey, idempotencyKeyOf } from '../idempotency-key.js';
import { Audit, auditSchema, type AuditView } from '../repair/audit.service.js';
import { Controls, foundItem } from './controls.service.js';
import {
  createGoodsSchema,
  editGoodsSchema,
  goodsIdParam,
  goodsSchema,
  stockChangeSchema,
} from './goods.dto.js';
import type { CreateGoods, EditGoods, GoodsView } from './goods.dto.js';
import { GoodsService } from './goods.service.js';

const Id = () => Param('id', { schema: goodsIdParam });

@ApiTags('Admin: goods')
@AdminOnly()
@Controller('api/admin/goods')
export class AdminGoodsController {
  constructor(
    private readonly controls: Controls,
    private readonly goods: GoodsService,
    private readonly audits: Audit,
  ) {}

  @Post()
  @Documented('Put an item on sale', { 201: goodsSchema })
  async create(@Body({ schema: createGoodsSchema }) fields: CreateGoods): Promise<GoodsView> {
    return this.view(await this.controls.create(fields));
  }

  @Patch(':id')
  @Documented('Edit, pause or resume an item', { 200: goodsSchema }, 'not_found', 'busy')
  async edit(
    @Id() id: number,
    @Body({ schema: editGoodsSchema }) fields: EditGoods,
  ): Promise<GoodsView> {
    await this.controls.edit(id, fields);
    return this.view(id);
  }

  @Post(':id/stock')
  @HttpCode(200)
  @ApiIdempotencyKey()
  @Documented(
    'Add or withdraw stock',
    { 200: goodsSchema },
    'not_found',
    'insufficient_stock',
    'idempotency_mismatch',
  )
  async changeStock(
    @Id() id: number,
    @Body({ schema: stockChangeSchema }) { delta }: { delta: number },
    @Req() request: Request,
  ): Promise<GoodsView> {
    await this.controls.changeStock(id, delta, idempotencyKeyOf(request));
    return this.view(id);
  }

  @Get(':id/audit')
  @Documented('Count an item afresh in MySQL and Redis', { 200: auditSchema }, 'not_found', 'busy')
  async audit(@Id() id: number): Promise<AuditView> {
    return foundItem(await this.audits.run(id));
  }

  private async view(id: number): Promise<GoodsView> {
    return foundItem(await this.goods.find(id));
  }
}

import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { Documented } from '../../../platform/http/documented.js';
import { pageQuery, pageSchema, type Page } from '../../../platform/http/paging.js';
import { foundItem } from './controls.service.js';
import { goodsIdParam, goodsSchema, type GoodsView } from './goods.dto.js';
import { GoodsService, type GoodsQuery } from './goods.service.js';

@ApiTags('Goods')
@Controller('api/goods')
export class GoodsController {
  constructor(private readonly goods: GoodsService) {}

  @Get(':id')
  @Documented('Read an item', { 200: goodsSchema }, 'not_found')
  async find(@Param('id', { schema: goodsIdParam }) id: number): Promise<GoodsView> {
    return foundItem(await this.goods.find(id));
  }

  @Get()
  @Documented('List goods, newest first', { 200: pageSchema(goodsSchema) })
  list(@Query({ schema: z.object(pageQuery) }) query: GoodsQuery): Promise<Page<GoodsView>> {
    return this.goods.list(query);
  }
}

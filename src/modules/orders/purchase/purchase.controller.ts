import { Controller, Post, Req, Res, UseGuards } from '@nestjs/common';
import { ApiBody, ApiCookieAuth, ApiHeader, ApiTags, type SchemaObject } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { Documented } from '../../../platform/http/documented.js';
import { sendProblem } from '../../../platform/http/problem.filter.js';
import { sendJson } from '../../../platform/http/send.js';
import { body, parse } from '../../../platform/http/validation.js';
import { Problem } from '../../../platform/problem.js';
import { RateLimited, SessionGuard, userIdOf } from '../../sessions/index.js';
import { ApiIdempotencyKey, idempotencyKeyOf } from '../idempotency-key.js';
import { orderSchema, snParam, toOrderView } from '../order.dto.js';
import { PurchaseService, type Purchase } from './purchase.service.js';

const purchaseSchema = body({
  goodsId: z.int().min(1).meta({ example: 1 }),
  quantity: z.int().min(1).max(1_000).default(1).meta({ example: 1 }),
});

const queuedSchema = z.object({ sn: snParam, status: z.literal('queued') });

const RESPOND_ASYNC = /(^|,)\s*respond-async\s*($|[,;])/i;

function toProblem({ reason, stock }: Purchase & { kind: 'refused' }): Problem {
  if (!stock || (reason !== 'sold_out' && reason !== 'insufficient_stock')) {
    return new Problem(reason, reason === 'not_found' ? { detail: 'There is no such item.' } : {});
  }
  const { available, held } = stock;
  return new Problem(reason, { extra: { available, held, mayReturn: held > 0 } });
}

/** Refusals are sent, not thrown: they are most of a sale's answers. */
function reply(response: Response, purchase: Purchase): void {
  if (purchase.kind === 'refused') return sendProblem(response, toProblem(purchase));
  if (purchase.kind === 'ordered') return sendJson(response, 201, toOrderView(purchase.order));
  response.setHeader('Location', `/api/orders/${purchase.sn}`);
  sendJson(response, 202, { sn: purchase.sn, status: 'queued' });
}

@ApiTags('Orders')
@ApiCookieAuth()
@Controller('api/orders')
export class PurchaseController {
  constructor(private readonly purchases: PurchaseService) {}

  @Post()
  @UseGuards(SessionGuard)
  @RateLimited('purchase')
  @ApiBody({
    schema: z.toJSONSchema(purchaseSchema, { io: 'input', target: 'openapi-3.0' }) as SchemaObject,
  })
  @ApiIdempotencyKey()
  @ApiHeader({
    name: 'Prefer',
    description: '`respond-async` answers 202 as soon as the units are reserved.',
    required: false,
  })
  @Documented(
    'Buy units of an item',
    { 201: orderSchema, 202: queuedSchema },
    'not_found',
    'sold_out',
    'insufficient_stock',
    'not_started',
    'ended',
    'paused',
    'limit_reached',
    'idempotency_mismatch',
    'rate_limited',
    'busy',
  )
  // Nest runs every other kind of parameter through asynchronous pipes, which a rush pays for.
  async buy(@Req() request: Request, @Res() response: Response): Promise<void> {
    const { goodsId, quantity } = parse(purchaseSchema, request.body);
    const userId = userIdOf(request) as number;
    const key = idempotencyKeyOf(request);
    const respondAsync = RESPOND_ASYNC.test(String(request.headers.prefer));
    reply(
      response,
      await this.purchases.purchase({ goodsId, userId, quantity, key, respondAsync }),
    );
  }
}

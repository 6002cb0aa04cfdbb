import { Controller, Get, Res } from '@nestjs/common';
import { ApiProduces, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { z } from 'zod';
import { withDeadline } from '../../../platform/deadline.js';
import { AdminOnly } from '../../../platform/http/admin.guard.js';
import { Documented } from '../../../platform/http/documented.js';
import { activitySchema, type Activity } from './activity.dto.js';
import { ActivityLog } from './activity.log.js';
import { sharedRead } from './shared-read.js';
import { StockFeed } from './stock.feed.js';

const ACTIVITY_FRESH_MS = 500;
/** The charts matter most when MySQL is in trouble, so they do not wait long for it. */
const QUEUE_LIMIT_MS = 500;

const events = z.string().meta({
  description:
    'A `goods` event has the 100 newest goods at first, then those that changed. ' +
    'A `stale` event says that they cannot be read just now.',
  example: 'event: goods\ndata: {"items":[{"id":1,"available":97,"state":"open"}]}\n\n',
});

@ApiTags('Live updates')
@Controller('api')
export class LiveController {
  private readonly readActivity = sharedRead(ACTIVITY_FRESH_MS, async () => {
    const queued = this.feed.newest().then(
      (items) => items.reduce((sum, goods) => sum + goods.queued, 0),
      () => null,
    );
    return {
      ...(await this.log.read()),
      queued: await withDeadline(queued, QUEUE_LIMIT_MS, () => null),
    };
  });

  constructor(
    private readonly feed: StockFeed,
    private readonly log: ActivityLog,
  ) {}

  @Get('live/goods')
  @ApiProduces('text/event-stream')
  @Documented('Watch stock, as server-sent events', { 200: events }, 'busy', 'unavailable')
  watch(@Res() response: Response): void {
    this.feed.watch(response);
  }

  @Get('admin/activity')
  @AdminOnly()
  @Documented(
    'Outcomes a second, queue depth and live replicas',
    { 200: activitySchema },
    'unavailable',
  )
  activity(): Promise<Activity> {
    return this.readActivity();
  }
}

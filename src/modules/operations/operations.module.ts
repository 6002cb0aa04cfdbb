import { Module } from '@nestjs/common';
import { HealthController } from './health/health.controller.js';
import { StoreProbe } from './health/store.probe.js';
import { ActivityLog } from './live/activity.log.js';
import { MetricsController } from './metrics.controller.js';
import { Drain } from './requests/drain.js';
import { OutcomeTally } from './requests/outcome.tally.js';
import { RequestTracker } from './requests/request.tracker.js';

@Module({
  controllers: [HealthController, MetricsController],
  providers: [Drain, OutcomeTally, RequestTracker, StoreProbe, ActivityLog],
})
export class OperationsModule {}

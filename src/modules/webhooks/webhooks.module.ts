import { Module } from '@nestjs/common';
import { Config } from '../../config/index.js';
import { BacklogWorker } from './backlog.worker.js';
import { DeliveryWorker } from './delivery.worker.js';
import { EventRepository } from './event.repository.js';
import { EventsService } from './events.service.js';
import { Outbox } from './outbox.service.js';
import { Receiver } from './receiver.client.js';
import { WebhooksController } from './webhooks.controller.js';

@Module({
  controllers: [WebhooksController],
  providers: [
    Outbox,
    EventRepository,
    EventsService,
    BacklogWorker,
    {
      provide: DeliveryWorker,
      inject: [Config, EventRepository],
      useFactory: ({ webhook }: Config, events: EventRepository) =>
        webhook ? new DeliveryWorker(events, new Receiver(webhook)) : null,
    },
  ],
  exports: [Outbox],
})
export class WebhooksModule {}

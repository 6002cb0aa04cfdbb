import { Module } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import { InventoryModule } from '../inventory/index.js';
import { WebhooksModule } from '../webhooks/index.js';
import { AdminOrdersController } from './admin-orders.controller.js';
import { AdminGoodsController } from './goods/admin-goods.controller.js';
import { Controls } from './goods/controls.service.js';
import { GoodsController } from './goods/goods.controller.js';
import { GoodsService } from './goods/goods.service.js';
import { OrderNumbers } from './ledger/sn.js';
import { ExpiryJob } from './lifecycle/expiry.job.js';
import { Lifecycle } from './lifecycle/lifecycle.service.js';
import { OrderEvents } from './order-events.service.js';
import { OrdersController } from './orders.controller.js';
import { OrdersService } from './orders.service.js';
import { OrderProbe } from './purchase/order-probe.service.js';
import { PurchaseController } from './purchase/purchase.controller.js';
import { PurchaseService } from './purchase/purchase.service.js';
import { Writer } from './purchase/writer.service.js';
import { Audit } from './repair/audit.service.js';
import { CheckJob } from './repair/check.job.js';
import { Repair } from './repair/repair.service.js';
import { Sweep } from './repair/sweep.service.js';
import { OrderExport } from './search/export.service.js';
import { OrderSearch } from './search/search.service.js';

@Module({
  imports: [InventoryModule, WebhooksModule],
  // Express tries routes in this order, so the busiest come first.
  controllers: [
    PurchaseController,
    GoodsController,
    OrdersController,
    AdminGoodsController,
    AdminOrdersController,
  ],
  providers: [
    {
      provide: OrderNumbers,
      inject: [Database],
      useFactory: (db: Database) => OrderNumbers.load(db),
    },
    Audit,
    CheckJob,
    Controls,
    ExpiryJob,
    GoodsService,
    Lifecycle,
    OrderEvents,
    OrderExport,
    OrderProbe,
    OrderSearch,
    OrdersService,
    PurchaseService,
    Repair,
    Sweep,
    Writer,
  ],
  exports: [GoodsService],
})
export class OrdersModule {}

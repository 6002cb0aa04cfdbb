export { goodsSchema, type GoodsView } from './goods/goods.dto.js';
export { GoodsService } from './goods/goods.service.js';
export { Goods } from './ledger/goods.entity.js';
export { Order } from './ledger/order.entity.js';
export { OrdersModule } from './orders.module.js';

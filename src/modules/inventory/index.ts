export { Gate, type GateRefusal, type Verdict } from './gate.service.js';
export { InventoryModule } from './inventory.module.js';
export { Inventory, type FollowUp, type Rules, type Shelf } from './inventory.service.js';
export type { Reservation, ReserveRequest } from './reservation.js';

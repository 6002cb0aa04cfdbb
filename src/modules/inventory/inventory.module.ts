import { Module } from '@nestjs/common';
import { Gate } from './gate.service.js';
import { Inventory } from './inventory.service.js';
import { MemoryWatch } from './memory-watch.job.js';

@Module({ providers: [Gate, Inventory, MemoryWatch], exports: [Gate, Inventory] })
export class InventoryModule {}

export { LockingModule } from './locking.module.js';

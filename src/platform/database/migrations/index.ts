import { Accounts } from './accounts.migration.js';
import { Orders } from './orders.migration.js';
import { Webhooks } from './webhooks.migration.js';

/** TypeORM runs them in the order of the number that ends each one's `name`. */
export const migrations = [Accounts, Orders, Webhooks];

export { AccountsModule } from './accounts.module.js';
export { User } from './user.entity.js';

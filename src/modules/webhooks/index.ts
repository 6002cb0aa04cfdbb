export { WebhooksModule } from './webhooks.module.js';
export { WebhookEvent } from './event.entity.js';

import type { NestExpressApplication } from '@nestjs/platform-express';
import type { Config } from '../../config/index.js';

export function secure(app: NestExpressApplication, config: Config): void {
  app.set('trust proxy', config.trustProxy);
  app.disable('x-powered-by');
}

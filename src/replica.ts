import { ConsoleLogger, Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { AppModule } from './app.module.js';
import type { Config } from './config/index.js';
import { serveOpenApi } from './platform/http/openapi.js';
import { ProblemFilter } from './platform/http/problem.filter.js';
import { secure } from './platform/http/security.js';
import { HttpServer } from './platform/http/server.js';
import { validationPipe } from './platform/http/validation.js';

/** Starts one replica, and resolves once it is ready. SIGTERM and SIGINT drain and stop it. */
export async function startReplica(config: Config): Promise<void> {
  Logger.overrideLogger(new ConsoleLogger({ json: config.logFormat === 'json' }));
  Logger.overrideLogger(['warn']);
  const server = new HttpServer();
  await server.open(config.port, config.host);
  const app = await NestFactory.create<NestExpressApplication>(AppModule.of(config), server, {
    abortOnError: false,
    bodyParser: false,
  });
  app.use((_request: unknown, response: import('express').Response, next: () => void) => {
    response.setHeader('X-Instance', config.instanceId);
    next();
  });
  secure(app, config);
  app.disable('etag');
  app.useBodyParser('json', { limit: '16kb' });
  app.useGlobalPipes(validationPipe);
  app.useGlobalFilters(new ProblemFilter());
  serveOpenApi(app);
  app.enableShutdownHooks(['SIGTERM', 'SIGINT'], { useProcessExit: true });
  await app.init();
  server.serve();
  Logger.overrideLogger(['log']);
  new Logger('Replica').log(`${config.instanceId} is ready on ${config.host}:${config.port}`);
}

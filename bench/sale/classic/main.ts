// One classic strategy, named by the argument, on stock Nest, express-session and connect-redis.
import { Catch, Module, type ArgumentsHost, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { RedisStore } from 'connect-redis';
import type { Response } from 'express';
import session from 'express-session';
import { LockBusyError, LockingModule, OptimisticConflictError } from 'seckill-server/locking';
import { AuthController } from './auth.controller.js';
import { OptimisticController } from './optimistic.controller.js';
import { pessimisticController } from './pessimistic.controller.js';
import { QueueController } from './queue.controller.js';
import { Shop } from './shop.js';
import { TokensController } from './tokens.controller.js';
import { UnguardedController } from './unguarded.controller.js';

const controllers = {
  unguarded: UnguardedController,
  waiting: pessimisticController(5_000),
  busy: pessimisticController(0),
  optimistic: OptimisticController,
  tokens: TokensController,
  queue: QueueController,
} satisfies Record<string, Type>;

export type Strategy = keyof typeof controllers;

@Catch(LockBusyError, OptimisticConflictError)
class BusyFilter {
  catch(_: Error, host: ArgumentsHost): void {
    host.switchToHttp().getResponse<Response>().status(503).json({ code: 'busy' });
  }
}

@Module({
  imports: [LockingModule.forRoot({ url: process.env.REDIS_URL })],
  controllers: [AuthController, controllers[process.argv[2] as Strategy]],
  providers: [Shop],
})
class ClassicModule {}

const app = await NestFactory.create(ClassicModule, { logger: ['error', 'warn'] });
app.use(
  session({
    store: new RedisStore({ client: app.get(Shop).redis.duplicate({ db: 2 }) }),
    secret: process.env.SESSION_SECRET!,
    resave: false,
    saveUninitialized: false,
  }),
);
app.useGlobalFilters(new BusyFilter());
await app.listen(process.env.PORT!, '127.0.0.1');
console.log('Listening');

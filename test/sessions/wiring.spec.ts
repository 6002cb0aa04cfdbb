import { Controller, Get, Module, UseGuards, type Provider, type Type } from '@nestjs/common';
import { APP_GUARD, NestFactory } from '@nestjs/core';
import { RateLimited, SessionGuard, SessionsModule } from '../../src/modules/sessions/index.js';
import { startRedis, type TestRedis } from '../support/index.js';
import { SECRET } from './adopter.js';

let redis: TestRedis;
beforeAll(async () => {
  redis = await startRedis();
});
afterAll(() => redis.stop());

async function start(controller: Type, providers: Provider[] = []) {
  const options = { url: redis.url, secrets: [SECRET], rateLimits: { search: 5 } };
  @Module({ imports: [SessionsModule.forRoot(options)], controllers: [controller], providers })
  class App {}
  const app = await NestFactory.create(App, { logger: false, abortOnError: false });
  try {
    await app.init();
  } finally {
    await app.close().catch(() => {});
  }
}

@Controller()
class Unguarded {
  @Get()
  @RateLimited('search')
  search() {}
}

it('refuses to start with a limit that no guard would count', async () => {
  await expect(start(Unguarded)).rejects.toThrow(/Unguarded\.search .* needs SessionGuard/);
});

it("starts when the guard is the controller's or the app's", async () => {
  @Controller()
  @UseGuards(SessionGuard)
  class Guarded extends Unguarded {}
  await expect(start(Guarded)).resolves.toBeUndefined();
  const global = { provide: APP_GUARD, useClass: SessionGuard };
  await expect(start(Unguarded, [global])).resolves.toBeUndefined();
});

it('refuses to start with a limit that the options do not name', async () => {
  @Controller()
  @UseGuards(SessionGuard)
  @RateLimited('serach')
  class Mistyped {
    @Get()
    search() {}
  }
  await expect(start(Mistyped)).rejects.toThrow(/Mistyped\.search .*serach.* rateLimits/);
});

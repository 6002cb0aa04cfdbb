// Another team's Nest app. It is compiled and run outside the checkout, against the package.
import { Controller, Get, Module, Post, Req, UseGuards } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { Request } from 'express';
import { Locked, LockingModule, LockService } from 'seckill-server/locking';
import { SessionGuard, SessionService, SessionsModule, UserId } from 'seckill-server/sessions';

@Controller()
class InvoiceController {
  constructor(
    private readonly locks: LockService,
    private readonly sessions: SessionService,
  ) {}

  @Post('login')
  login(@Req() request: Request) {
    return this.sessions.login(request, 7);
  }

  @Get('invoice')
  @UseGuards(SessionGuard)
  @Locked((userId: number) => `invoice:${userId}`)
  async issue(@UserId() userId: number) {
    return { userId, locked: await this.locks.isLocked(`invoice:${userId}`) };
  }

  mistake() {
    // @ts-expect-error This would compile if the package came without its types.
    return this.locks.acquire('report', { ttlMs: 'soon' });
  }
}

const url = process.env.REDIS_URL!;

@Module({
  imports: [
    LockingModule.forRoot({ url }),
    SessionsModule.forRoot({ url, secrets: [crypto.randomUUID()] }),
  ],
  controllers: [InvoiceController],
})
class AppModule {}

const app = await NestFactory.create(AppModule, { logger: false, abortOnError: false });
await app.listen(0, '127.0.0.1');
const base = await app.getUrl();
const guest = await fetch(`${base}/invoice`);
const login = await fetch(`${base}/login`, { method: 'POST' });
const cookie = login.headers.getSetCookie()[0]!.split(';')[0]!;
const user = await fetch(`${base}/invoice`, { headers: { cookie } });
console.log(JSON.stringify({ guest: guest.status, user: await user.json() }));
await app.close();

// Another Nest app that uses the published module, with its own user ids. `adopter.ts` runs it.
import {
  Body,
  Controller,
  Delete,
  Get,
  Inject,
  Module,
  Param,
  Post,
  Req,
  Res,
  UseGuards,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import {
  RateLimited,
  SessionGuard,
  SessionService,
  SessionsModule,
  UserId,
} from 'seckill-server/sessions';

@Controller()
class AppController {
  private readonly held: (() => void)[] = [];

  constructor(@Inject(SessionService) private readonly sessions: SessionService) {}

  @Post('login')
  login(@Req() request: any, @Body() { id }: any) {
    return this.sessions.login(request, id);
  }

  @Post('logout')
  logout(@Req() request: any) {
    return this.sessions.logout(request);
  }

  @Get('me')
  @UseGuards(SessionGuard)
  me(@UserId() id: unknown) {
    return { id };
  }

  @Get('limited')
  @UseGuards(SessionGuard)
  @RateLimited('search')
  limited() {}

  @Get('session')
  async read(@Req() request: any) {
    const { cookie: _cookie, ...fields } = request.session ?? (await this.sessions.open(request));
    return fields;
  }

  /** With `hold`, it stops between reading the session and changing it, until `DELETE /held`. */
  @Post('session')
  async write(@Req() request: any, @Body() { set, remove = [], hold }: any) {
    if (hold) await new Promise<void>((resolve) => this.held.push(resolve));
    Object.assign(request.session, set);
    for (const name of remove) delete request.session[name];
  }

  @Post('session/:method')
  call(@Req() request: any, @Param('method') method: string) {
    return new Promise((resolve) => request.session[method](resolve));
  }

  /** As a stream of events would, it reloads its session long after its headers have gone. */
  @Get('stream')
  async stream(@Req() request: any, @Res() response: any) {
    response.flushHeaders();
    await new Promise<void>((resolve) => this.held.push(resolve));
    await new Promise((resolve) => request.session.reload(resolve));
    response.end();
  }

  @Get('held')
  countHeld() {
    return { count: this.held.length };
  }

  @Delete('held')
  release() {
    for (const resume of this.held.splice(0)) resume();
  }

  @Get('ids')
  ids(@Req() request: any) {
    return request.sessionStore.ids();
  }

  @Get('sessions')
  @UseGuards(SessionGuard)
  list(@Req() request: any, @UserId() id: string) {
    return this.sessions.list(id, request);
  }

  @Delete('sessions')
  @UseGuards(SessionGuard)
  revoke(@UserId() id: string) {
    return this.sessions.revoke(id);
  }
}

@Module({
  imports: [SessionsModule.forRoot(JSON.parse(process.env.OPTIONS!))],
  controllers: [AppController],
})
class AppModule {}

const app = await NestFactory.create(AppModule, { logger: ['error'] });
await app.listen(process.env.PORT!, '127.0.0.1');
console.log('listening');

import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { RedisStore } from 'connect-redis';
import express from 'express';
import session from 'express-session';
import { Redis } from 'ioredis';
import { once } from 'node:events';
import { SessionService, SessionsModule } from '../../src/modules/sessions/index.js';
import { Client, startRedis, type TestRedis } from '../support/index.js';
import { SECRET, startAdopter } from './adopter.js';
import { idOf } from './cookies.js';

let redis: TestRedis;
const cleanups: (() => unknown)[] = [];
beforeAll(async () => {
  redis = await startRedis();
});
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
  await redis.stop();
});

async function adopter(options: object) {
  const app = await startAdopter(options);
  cleanups.push(() => app.kill());
  return app;
}

const AS_PLAIN = { keyPrefix: 'shop:', cookie: { name: 'sid' }, userIdPath: 'passport.user' };

/** What the app ran before it adopted the module. */
async function startPlainApp() {
  const store = new RedisStore({ client: redis.client(2), prefix: 'shop:' });
  const server = express()
    .use(session({ store, name: 'sid', secret: SECRET, resave: false, saveUninitialized: false }))
    .post('/login', (request, response) => {
      Object.assign(request.session, { passport: { user: 'u-1' }, cart: [] });
      response.json({});
    })
    .get('/session', (request, response) => void response.json(request.session))
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanups.push(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as any).port}` };
}

async function contextWith(options: any) {
  @Module({ imports: [SessionsModule.forRootAsync({ useFactory: async () => options })] })
  class App {}
  return NestFactory.createApplicationContext(App, { logger: false, abortOnError: false });
}

it("keeps plain connect-redis's users logged in, and its app able to read new sessions", async () => {
  const plain = await startPlainApp();
  const app = await adopter({ ...AS_PLAIN, url: `${redis.url}/2` });
  const old = new Client(plain.url);
  await old.post('/login');
  expect((await old.via(app).get('/me')).body).toEqual({ id: 'u-1' });
  expect((await old.via(app).get('/session')).body).toEqual({
    passport: { user: 'u-1' },
    cart: [],
  });

  const fresh = new Client(app.url);
  await fresh.post('/login', { id: 'u-1' });
  expect((await fresh.via(plain).get('/session')).body.passport).toEqual({ user: 'u-1' });
  expect((await fresh.get('/ids')).body).toHaveLength(2);
  expect(await redis.client(2).keys('shop:*')).toHaveLength(await redis.client(2).dbsize());

  await fresh.delete('/sessions');
  expect((await old.via(app).get('/me')).status).toBe(401);
});

it("revokes plain connect-redis's sessions that it has not seen yet", async () => {
  const plain = await startPlainApp();
  const app = await adopter({ ...AS_PLAIN, url: `${redis.url}/2` });
  await redis.client(2).flushdb();
  const [dormant, owner] = [new Client(plain.url), new Client(plain.url)];
  await Promise.all([dormant.post('/login'), owner.post('/login')]);
  await owner.via(app).delete('/sessions');
  expect((await dormant.via(app).get('/me')).status).toBe(401);
  expect((await dormant.get('/session')).body.passport).toBeUndefined();

  await owner.via(app).post('/login', { id: 'u-1' });
  expect((await owner.via(app).get('/me')).status).toBe(200);
  expect((await owner.via(app).get('/ids')).body).toHaveLength(1);
  expect(await redis.client(2).ttl('shop:user:u-1:revoked')).toBeGreaterThan(0);
});

it('opens req.session on demand where everyRoute is off', async () => {
  const user = new Client((await adopter({ url: redis.url, everyRoute: false })).url);
  await user.post('/login', { id: 1 });
  expect((await user.get('/session')).body).toEqual({ userId: 1 });
  expect(JSON.parse((await redis.client(5).get(`sess:${idOf(user)}`))!)).toMatchObject({
    userId: 1,
    cookie: { httpOnly: true, path: '/' },
  });
});

it('uses a lent client with its own key prefix, and leaves it open', async () => {
  const client = new Redis(redis.url, { db: 3, keyPrefix: 'app:' });
  cleanups.push(() => client.disconnect());
  await client.set('sess:one', '{}');
  await client.hset('sess-user:9', 'one', '[1,{}]');
  const app = await contextWith({ client, secrets: [SECRET] });
  expect(await app.get(SessionService).revoke(9)).toBe(1);
  await app.close();
  expect(await client.keys('*')).toEqual(['app:sess-user:9:revoked']);
});

it.each([
  [{ url: undefined, secrets: [SECRET] }, /either url or client/],
  [{ url: undefined, client: { get() {} }, secrets: [SECRET] }, /ioredis client/],
  [{ secrets: [] }, /secrets/],
  [{ secrets: [SECRET], idleSeconds: 0 }, /idleSeconds/],
  [{ secrets: [SECRET], idleSecs: 5 }, /idleSecs/],
])('names what is wrong with the options %j', async (options, message) => {
  await expect(contextWith({ url: redis.url, ...options })).rejects.toThrow(message);
});

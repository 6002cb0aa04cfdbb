import fc from 'fast-check';
import type { Daemon } from '../../src/cli/local/index.js';
import { Client, startRedis, until, type TestRedis } from '../support/index.js';
import { startAdopter } from './adopter.js';
import { frozenCopy, idOf, keyOf } from './cookies.js';

let redis: TestRedis;
let a: Daemon;
let b: Daemon;
beforeAll(async () => {
  redis = await startRedis();
  const options = { url: redis.url, rateLimits: { search: 3 } };
  [a, b] = await Promise.all([startAdopter(options), startAdopter(options)]);
});
afterAll(async () => {
  await Promise.all([a.kill(), b.kill()]);
  await redis.stop();
});

async function logIn(id: unknown) {
  const client = new Client(a.url);
  expect((await client.post('/login', { id })).status).toBe(201);
  return client;
}

const whenHeld = (app: Daemon, count: number) =>
  until(async () => (await new Client(app.url).get('/held')).body.count === count);
const release = (app: Daemon) => new Client(app.url).delete('/held');

it.each([0, 42, '42', 'auth0|"x"\\:y', '张三', '='])(
  "keeps the app's own user id %j",
  async (id) => {
    const user = (await logIn(id)).via(b);
    expect((await user.get('/me')).body).toEqual({ id });
    await user.delete('/sessions');
    expect((await user.get('/me')).status).toBe(401);
  },
);

it('creates nothing for a visitor who stores nothing', async () => {
  await redis.client(5).flushdb();
  const visitor = new Client(a.url);
  expect((await visitor.get('/session')).headers['set-cookie']).toBeUndefined();
  expect((await visitor.get('/me')).status).toBe(401);
  expect(await redis.client(5).dbsize()).toBe(0);
});

it('does not log in a cookie from before login', async () => {
  const user = new Client(a.url);
  await user.post('/session', { set: { cart: [1] } });
  const planted = frozenCopy(user);
  expect((await planted.via(b).get('/session')).body).toEqual({ cart: [1] });
  await user.post('/login', { id: 1 });
  expect((await user.via(b).get('/me')).status).toBe(200);
  expect((await planted.via(b).get('/me')).status).toBe(401);
  expect((await planted.get('/session')).body).toEqual({});
});

it('keeps a session ended when a slow request saves it after logout elsewhere', async () => {
  const user = await logIn(2);
  const [key, copy] = [keyOf(user), frozenCopy(user)];
  const slow = copy.post('/session', { hold: true, set: { theme: 'dark' } });
  await whenHeld(a, 1);
  await user.via(b).post('/logout');
  await release(a);
  expect((await slow).status).toBe(201);
  expect(await redis.client(5).exists(key)).toBe(0);
  expect((await copy.get('/me')).status).toBe(401);
});

it('keeps every field that concurrent requests write, and the expiry', async () => {
  const user = await logIn(3);
  await user.post('/session', { set: { old: 1, kept: 2 } });
  const set = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`field${n}`, n]));
  const writes = Object.entries(set).map(([name, n]) =>
    user.via(n % 2 ? a : b).post('/session', { hold: true, set: { [name]: n } }),
  );
  writes.push(user.post('/session', { hold: true, remove: ['old'] }));
  await Promise.all([whenHeld(a, 21), whenHeld(b, 20)]);
  // Each held request has read the earlier value, and must not put it back.
  await user.post('/session', { set: { kept: 'newer' } });
  await Promise.all([release(a), release(b), ...writes]);
  expect((await user.get('/session')).body).toEqual({ userId: 3, kept: 'newer', ...set });
  expect(await redis.client(5).ttl(keyOf(user))).toBeGreaterThan(7_000);
});

it('keeps any JSON exactly while other fields change', async () => {
  const user = await logIn(4);
  const text = fc.string({
    unit: fc.constantFrom(...'"\\{}[],: \n\0a张'.split(''), '😀', '\ud800'),
  });
  const value = fc.oneof(fc.jsonValue(), text, fc.dictionary(text, fc.array(text)));
  const change = fc.record({ set: fc.dictionary(text, value), remove: fc.array(text) });
  const expected: Record<string, unknown> = { userId: 4 };
  for (const { set, remove } of fc.sample(change, { seed: 1, numRuns: 60 })) {
    remove.push(...Object.keys(expected).slice(1, -8));
    await user.post('/session', { set, remove });
    Object.assign(expected, JSON.parse(JSON.stringify(set)));
    for (const name of remove) delete expected[name];
    expect((await user.via(b).get('/session')).body).toEqual(expected);
  }
});

it("lists and revokes a login that the app made by setting the session's field", async () => {
  const user = new Client(a.url, { 'user-agent': 'Hand/1.0' });
  await user.post('/session', { set: { userId: 'by-hand' } });
  const other = await logIn('by-hand');
  expect((await other.get('/sessions')).body).toMatchObject([
    { current: true },
    { current: false, userAgent: 'Hand/1.0', ip: '127.0.0.1' },
  ]);
  await user.post('/session', { set: { userId: 'someone else' } });
  expect((await other.get('/sessions')).body).toHaveLength(1);
  await user.post('/session', { remove: ['userId'] });
  expect((await user.get('/me')).status).toBe(401);
});

it("keeps express-session's own methods working", async () => {
  const user = await logIn(5);
  const first = idOf(user);
  await user.post('/session/reload');
  await user.post('/session/save');
  expect((await user.get('/me')).body).toEqual({ id: 5 });
  await user.post('/session/regenerate');
  expect(idOf(user)).not.toBe(first);
  expect(await redis.client(5).exists(`sess:${first}`, 'sess-user:5')).toBe(0);
  await user.post('/session/destroy');
  expect(await redis.client(5).exists(keyOf(user))).toBe(0);
});

it('reloads a session that is due for renewal after the headers have gone', async () => {
  const user = await logIn(11);
  const streaming = user.get('/stream');
  await whenHeld(a, 1);
  await redis.client(5).expire(keyOf(user), 100);
  await release(a);
  await streaming;
  expect((await user.get('/me')).body).toEqual({ id: 11 });
});

it('answers 429 with Retry-After past a named limit', async () => {
  const user = await logIn(6);
  const refused = await until(async () => {
    const replies = await Promise.all([a, b, a, b].map((app) => user.via(app).get('/limited')));
    return replies.find(({ status }) => status !== 200);
  });
  expect([refused.status, refused.headers['retry-after']]).toEqual([429, '1']);
  expect((await user.get('/me')).status).toBe(200);
});

it('still slides a session that a plain connect-redis replica rewrote in another order', async () => {
  const user = await logIn(10);
  const stored = JSON.parse((await redis.client(5).get(keyOf(user)))!);
  await redis.client(5).set(keyOf(user), JSON.stringify({ ...stored, 1: 'first' }), 'EX', 100);
  expect((await user.get('/me')).body).toEqual({ id: 10 });
  expect(await redis.client(5).ttl(keyOf(user))).toBeGreaterThan(7_000);
});

it('takes a damaged session for none, and still serves the others', async () => {
  const [damaged, sound] = await Promise.all([logIn(7), logIn(8)]);
  await redis.client(5).set(keyOf(damaged), '{"cookie":');
  const replies = await Promise.all([damaged.get('/me'), sound.get('/me')]);
  expect(replies.map(({ status }) => status)).toEqual([401, 200]);
});

it('answers 503 while Redis is down', async () => {
  const user = await logIn(9);
  await redis.kill();
  expect((await user.get('/me')).status).toBe(503);
  expect((await new Client(a.url).post('/login', { id: 9 })).status).toBe(503);
  await redis.start();
  await until(async () => (await new Client(a.url).post('/login', { id: 9 })).status === 201);
});

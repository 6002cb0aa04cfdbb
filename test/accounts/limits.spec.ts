import { networkOf } from '../../src/modules/accounts/attempt.limiter.js';
import { startCluster, tally, type Client, type Cluster } from '../support/index.js';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ env: { LOGIN_FAILURE_LIMIT: '5', REGISTRATION_LIMIT: '2' } });
});
afterAll(() => cluster.stop());

const password = 'correct horse';
const at = (host: number) => cluster.guest().from(`127.0.0.${host}`);
const register = (client: Client, username: string, headers = {}) =>
  client.post('/api/auth/register', { username, password }, headers);
const login = (client: Client, username: string, given: string) =>
  client.post('/api/auth/login', { username, password: given });

it('limits guesses over both replicas, without locking the owner out', async () => {
  const [owner, stranger] = [at(2), at(3)];
  await register(owner, 'Ada');
  const guesses = Array.from({ length: 12 }, (_, n) =>
    login(stranger, n % 3 ? 'ada' : 'ADA ', 'x'),
  );
  expect(tally(await Promise.all(guesses))).toEqual({ invalid_credentials: 5, rate_limited: 7 });
  const { status, headers } = await login(stranger, 'ada', password);
  expect(status).toBe(429);
  expect(Number(headers['retry-after'])).toBeGreaterThan(800);
  expect((await login(owner, 'ada', password)).status).toBe(200);
  expect((await login(stranger, 'other', 'x')).status).toBe(401);
});

it('does not count logins that succeed, even many at once', async () => {
  await register(at(4), 'Bo');
  const logins = Array.from({ length: 12 }, () => login(at(4), 'bo', password));
  expect(tally(await Promise.all(logins))).toEqual({ 200: 12 });
});

it('limits guesses at the current password too', async () => {
  const user = at(5);
  await register(user, 'Cy');
  const change = { currentPassword: 'guess', newPassword: 'a new password' };
  const guesses = Array.from({ length: 7 }, () => user.post('/api/auth/password', change));
  expect(tally(await Promise.all(guesses))).toEqual({ invalid_credentials: 5, rate_limited: 2 });
});

it('limits registrations by address, whatever X-Forwarded-For a client sends', async () => {
  const statuses: number[] = [];
  for (const n of [1, 2, 3]) {
    const forged = { 'x-forwarded-for': '127.0.0.7' };
    statuses.push((await register(at(6), `forger ${n}`, forged)).status);
  }
  expect(statuses).toEqual([201, 201, 429]);
  expect((await register(at(6), 'forger 4', { 'x-forwarded-for': '127.0.0.9' })).status).toBe(429);
  expect((await register(at(7), 'neighbour')).status).toBe(201);
  expect((await at(6).post('/api/auth/sso', { token: await cluster.ssoToken('c') })).status).toBe(
    200,
  );
});

it('believes no proxy header unless TRUST_PROXY says so', async () => {
  const replica = await (await cluster.addReplica({ TRUST_PROXY: undefined })).start();
  const user = at(8).via(replica);
  await register(user, 'direct', { 'x-forwarded-for': '127.0.0.99' });
  expect((await user.get('/api/auth/sessions')).body.items[0].ip).toBe('127.0.0.8');
});

it.each([
  ['203.0.113.9', '203.0.113.9'],
  ['::ffff:203.0.113.9', '203.0.113.9'],
  ['2001:DB8:0:01:aaaa:bbbb:cccc:dddd', '2001:db8:0:1'],
  ['2001:db8::1:0:0:0:5', '2001:db8:0:1'],
  ['2001:db8::', '2001:db8:0:0'],
  ['fe80::1%eth0', 'fe80:0:0:0'],
])('counts %s under %s', (ip, network) => {
  expect(networkOf(ip)).toBe(network);
});

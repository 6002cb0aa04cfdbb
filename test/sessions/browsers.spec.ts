import { chromium } from 'playwright-core';
import { provide, startCluster, type Client, type Cluster } from '../support/index.js';
import { statusOf } from './cookies.js';

const SHOP = 'https://www.shop.example';

let cluster: Cluster;
let user: Client;
beforeAll(async () => {
  cluster = await startCluster({ env: { CORS_ORIGINS: `${SHOP}/` } });
});
beforeEach(async () => {
  user = await cluster.buyer();
});
afterAll(() => cluster.stop());

it.each([
  { 'sec-fetch-site': 'cross-site', origin: 'https://other.example' },
  { 'sec-fetch-site': 'same-site', origin: 'https://blog.shop.example' },
  { origin: 'https://other.example' },
  { origin: 'null' },
])('refuses a write from a browser on another origin: %j', async (headers) => {
  const reply = await user.post('/api/auth/logout', undefined, headers);
  expect([reply.status, reply.body.code]).toEqual([403, 'forbidden']);
  expect(reply.headers['access-control-allow-origin']).toBeUndefined();
  const token = await cluster.ssoToken('planted');
  expect((await user.post('/api/auth/sso', { token }, headers)).status).toBe(403);
  expect(await statusOf(user)).toBe(200);
});

it('takes writes from its own pages, in old browsers too', async () => {
  for (const headers of [{ 'sec-fetch-site': 'same-origin' }, { origin: cluster.url }]) {
    expect((await user.delete('/api/auth/sessions', undefined, headers)).status).toBe(204);
  }
});

it('lets a listed front end write with credentials and read the answer', async () => {
  const preflight = await cluster.guest().send('OPTIONS', '/api/orders', undefined, {
    origin: SHOP,
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'content-type,idempotency-key',
  });
  const allowed = {
    'access-control-allow-origin': SHOP,
    'access-control-allow-credentials': 'true',
  };
  expect(preflight.status).toBe(204);
  expect(preflight.headers).toMatchObject(allowed);
  expect(preflight.headers['access-control-allow-headers']).toContain('idempotency-key');

  const browser = { origin: SHOP, 'sec-fetch-site': 'same-site' };
  expect((await user.post('/api/auth/logout', undefined, browser)).status).toBe(204);
  const { status, headers } = await user.get('/api/auth/me', undefined, browser);
  expect([status, headers]).toMatchObject([401, allowed]);
  expect(headers['access-control-expose-headers']).toMatch(/Location,Retry-After/);
});

it('sends security headers, and keeps private answers out of caches', async () => {
  const { headers } = await user.get('/api/auth/me');
  expect(headers).toMatchObject({
    'content-security-policy': expect.stringContaining("frame-ancestors 'none'"),
    'strict-transport-security': 'max-age=31536000',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  expect(headers['x-powered-by']).toBeUndefined();
});

it('lets Swagger UI work under the content security policy', async () => {
  const browser = await chromium.launch({ executablePath: await provide('chromium') });
  try {
    const page = await browser.newPage();
    const complaints: string[] = [];
    page.on('console', (message) => complaints.push(message.text()));
    await page.goto(`${cluster.url}/docs`);
    await page.locator('[data-path="/api/auth/me"]').waitFor();
    expect(complaints.filter((text) => text.includes('Content Security Policy'))).toEqual([]);
  } finally {
    await browser.close();
  }
});

// How fast one replica drains the outbox into a receiver that accepts at once.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { startCluster } from '../../test/support/index.js';

const EVENTS = 50_000;
const DATA = JSON.stringify({ order: 'x'.repeat(400), version: 1 });

let received = 0;
const receiver = createServer((request, response) => {
  request.resume().on('end', () => {
    response.writeHead(204).end();
    if (++received === 1) receiver.emit('first');
    if (received === EVENTS) receiver.emit('last');
  });
});
await once(receiver.listen(0, '127.0.0.1'), 'listening');

const cluster = await startCluster({
  replicas: 1,
  env: {
    WEBHOOK_URL: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`,
    WEBHOOK_SECRET: randomBytes(32).toString('base64'),
  },
});
try {
  const began = once(receiver, 'first').then(() => performance.now());
  const ended = once(receiver, 'last').then(() => performance.now());
  const rows = Array.from({ length: EVENTS }, (_, n) => [`evt_${n}`, 'order.confirmed', DATA]);
  await cluster.sql('INSERT INTO sec_event (webhook_id, type, data) VALUES ?', [rows]);
  const seconds = ((await ended) - (await began)) / 1000;
  console.log(`${EVENTS} events in ${seconds.toFixed(1)} s: ${Math.round(EVENTS / seconds)}/s`);
} finally {
  await cluster.stop();
  receiver.close();
}

import { Command } from 'commander';
import type { Page } from '../platform/http/paging.js';
import { ApiClient, findTarget } from './api.client.js';
import { urlOption } from './options.js';

export const auditCommand = new Command('audit')
  .summary('check the books of every item')
  .description(
    'Count every item afresh in MySQL and Redis, and exit with 1 if any does not balance. It is ' +
      'safe during a sale. Needs ADMIN_TOKEN, unless `seckill up` is running in this folder.',
  )
  .addOption(urlOption())
  .action(audit);

async function audit({ url }: { url?: URL }): Promise<void> {
  const api = new ApiClient(await findTarget(url));
  const mismatched: number[] = [];
  let checked = 0;
  for await (const { id, title } of everyItem(api)) {
    const { stock, ordered, stockAvail, queued, tokens, balanced } = await api.audit(id);
    if (checked++ === 0)
      printRow(['id', 'stock', 'ordered', 'left', 'queued', 'tokens', 'books'], 'title');
    printRow([id, stock, ordered, stockAvail, queued, tokens, balanced ? 'ok' : 'MISMATCH'], title);
    if (!balanced) mismatched.push(id);
  }
  if (mismatched.length === 0) return console.log(`Items checked: ${checked}. The books balance.`);
  console.log(`Items checked: ${checked}. The books do not balance for: ${mismatched.join(', ')}.`);
  process.exitCode = 1;
}

async function* everyItem(api: ApiClient) {
  let query = '';
  do {
    const page = await api.admin<Page<{ id: number; title: string }>>(
      'GET',
      `/api/goods?limit=100${query}`,
    );
    yield* page.items;
    query = page.nextCursor ? `&cursor=${encodeURIComponent(page.nextCursor)}` : '';
  } while (query);
}

function printRow(cells: (string | number)[], title: string): void {
  // A control character in a title would be an order to the terminal.
  const text = title.replace(/\p{Cc}/gu, ' ');
  console.log(`${cells.map((cell) => String(cell).padStart(9)).join('')}  ${text}`);
}

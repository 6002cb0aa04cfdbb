import type { Client, Cluster } from '../../test/support/index.js';
import { figure, median, printTable, verdict, type Cell } from '../support/report.js';
import type { History } from './history.js';
import { direct, ok, timeMs } from './timing.js';

const TARGET_MS = 50;
const SIZES = [50, 1_000];
const REPEATS = 5;

interface List {
  label: string;
  client: Client;
  path: string;
  /** The same rows in SQL, from which to find a cursor. */
  rows: string;
}

function everyList({ admin }: Cluster, { goodsId, regular }: History): List[] {
  type Filter = [label: string, query: string, sql: string];
  const item = (label: string, id: number): Filter[] => [
    [label, `goodsId=${id}`, `goods_id = ${id}`],
  ];
  const status = (name: string): Filter[] => [[name, `status=${name}`, `status = '${name}'`]];
  const user: Filter[] = [['user', `userId=${regular.id}`, `user_id = ${regular.id}`]];
  const combinations = [[], item('item', goodsId)]
    .flatMap((filters) => [filters, [...filters, ...user]])
    .flatMap((filters) =>
      [[], status('confirmed'), status('cancelled')].map((last) => [...filters, ...last]),
    );
  const searches = [...combinations, [...item('item without orders', 1), ...user]].map(
    (filters) => ({
      label: `Admin orders: ${filters.map(([label]) => label).join(', ') || 'all'}`,
      client: admin,
      path: `/api/admin/orders?${filters.map(([, query]) => `${query}&`).join('')}`,
      rows: `sec_order WHERE ${['TRUE', ...filters.map(([, , sql]) => sql)].join(' AND ')}`,
    }),
  );
  return [
    ...searches,
    {
      label: "A buyer's orders",
      client: regular,
      path: '/api/orders?',
      rows: `sec_order WHERE user_id = ${regular.id}`,
    },
    { label: 'Goods', client: regular, path: '/api/goods?', rows: 'sec_goods' },
    { label: 'Users', client: admin, path: '/api/admin/users?', rows: 'sec_user' },
    { label: 'Failed webhooks', client: admin, path: '/api/admin/webhooks?', rows: 'sec_event' },
  ];
}

/** The queries of the first, the middle and the last full page. Lists are newest first. */
async function pagesOf(cluster: Cluster, { rows }: List, size: number): Promise<string[]> {
  const ids = async (order: string, limit: number) =>
    (
      (await cluster.sql(`SELECT id FROM ${rows} ORDER BY id ${order} LIMIT ${limit}`)) as {
        id: number;
      }[]
    ).map(({ id }) => id);
  const last = ((await ids('ASC', size)).at(-1) ?? 0) + 1;
  const [newest = last] = await ids('DESC', 1);
  return ['', `&cursor=${Math.ceil((newest + last) / 2)}`, `&cursor=${last}`].map(
    (cursor) => `limit=${size}${cursor}`,
  );
}

export async function lists(cluster: Cluster, history: History): Promise<void> {
  const rows: Cell[][] = [];
  for (const list of everyList(cluster, history)) {
    const client = direct(cluster, list.client);
    const pages: number[][] = [];
    for (const size of SIZES) {
      for (const page of await pagesOf(cluster, list, size)) {
        const times: number[] = [];
        while (times.length < REPEATS)
          times.push(await timeMs(() => ok(client.get(list.path + page))));
        pages.push(times);
      }
    }
    const medians = pages.map(median);
    rows.push([
      list.label,
      ...medians,
      Math.max(...pages.flat()),
      verdict(Math.max(...medians) < TARGET_MS),
    ]);
  }
  const columns = SIZES.flatMap((size) => [`First ${figure(size)}`, 'Middle', 'Last']);
  printTable(
    `Pages with ${figure(history.orders)} orders stored, median ms`,
    ['List', ...columns, 'Slowest call', `Medians under ${TARGET_MS} ms`],
    rows,
  );
}

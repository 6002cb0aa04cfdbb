import { Injectable } from '@nestjs/common';
import { Redis } from 'ioredis';
import { unavailable } from '../../platform/problem.js';
import { loadScript } from '../../platform/redis/script.js';
import { itemKey, itemKeys } from './keys.js';
import { fromEntry, isEntry, toEntry, type Reservation } from './reservation.js';

/** An item as Redis has it. */
export interface Shelf {
  nowMs: number;
  /** Missing if the item is not loaded. */
  epoch?: string;
  /** False if the server has restarted or failed over, or one of the item's keys was lost. */
  intact: boolean;
  /** The last change up to which every follow-up has arrived. */
  version: number;
  avail: number;
  held: number;
  /** Units in the queue. */
  queued: number;
  entries: number;
  tokens: number;
}

/** What the gate judges by. Times are Unix milliseconds. */
export interface Rules {
  startsAt: number | null;
  endsAt: number | null;
  limit: number | null;
  paused: boolean;
  /** Whether orders await payment, so that queued units may come back too. */
  holds: boolean;
}

/** What one MySQL transaction did to one item. */
export interface FollowUp {
  goodsId: number;
  /** `returned` gives the tokens back; `held` is sold, pending payment. */
  settled?: Map<Reservation, 'sold' | 'held' | 'returned'>;
  /** Any other change: differences, or new rules. `released` pairs a user id with units. */
  change?: {
    version: number;
    avail?: number;
    held?: number;
    released?: [number, number][];
    rules?: Rules;
  };
}

export interface Load {
  goodsId: number;
  epoch: string;
  /** The epoch that MySQL had until now. Only its queue is kept. */
  lastEpoch: string;
  version: number;
  avail: number;
  held: number;
  rules: Rules;
  /** Pages of user id and units. */
  buyers: AsyncIterable<[number, number][]> | [];
  /** Queued reservations that `avail` already accounts for. */
  unsettled: Reservation[];
  recentSns: string[];
}

const script = <Reply>(name: string) =>
  loadScript<Reply>(new URL(`scripts/${name}.lua`, import.meta.url));
const inspectScript = script<string>('inspect');
const followUpScript = script<number[]>('follow-up');
const loadItemScript = script<'resumed' | 'rebuilt'>('load');
const retireScript = script<'retired' | 'queued'>('retire');

const STAGING_MS = 60_000;

/** Names and values for HSET. What is unset or false is left out. */
const toFields = (values: object): string[] =>
  Object.entries(values).flatMap(([name, value]) =>
    value === null || value === false ? [] : [name, String(value)],
  );

function encode({ settled, change }: FollowUp): object {
  const reservations = [...(settled?.keys() ?? [])];
  return {
    change: change && { ...change, rules: change.rules && toFields(change.rules) },
    settled: settled && {
      sns: reservations.map(({ sn }) => sn),
      entries: reservations.map(toEntry),
      outcomes: [...settled.values()],
    },
  };
}

/** Keeps the tokens and the queue of each item in step with what its caller commits. */
@Injectable()
export class Inventory {
  /** Rises with each new connection, after which Redis may hold keys that had been removed. */
  connections = 1;

  constructor(private readonly redis: Redis) {
    redis.on('ready', () => this.connections++);
  }

  async inspect(goodsIds: number[], withQueue = false): Promise<(Shelf & { queue?: string[] })[]> {
    if (goodsIds.length === 0) return [];
    const keys = goodsIds.flatMap(itemKeys);
    const reply = await inspectScript(this.redis, keys, [Number(withQueue)]).catch(unavailable);
    const { nowMs, items } = JSON.parse(reply) as { nowMs: number; items: Shelf[] };
    return items.map((item) => Object.assign(item, { nowMs }));
  }

  /** An item with its reservations, oldest first. */
  async readQueue(goodsId: number): Promise<{ shelf: Shelf; reservations: Reservation[] }> {
    const { queue = [], ...shelf } = (await this.inspect([goodsId], true))[0]!;
    const reservations = queue.flatMap((entry, index) =>
      index % 2 === 1 && shelf.epoch && isEntry(entry)
        ? fromEntry(goodsId, shelf.epoch, queue[index - 1]!, entry)
        : [],
    );
    return { shelf, reservations: reservations.sort((a, b) => a.reservedAtMs - b.reservedAtMs) };
  }

  async findQueued(goodsId: number, sn: string): Promise<Reservation | undefined> {
    // In this order, an entry that a rebuild dropped can never be paired with the new epoch.
    const [epoch, entry] = await Promise.all([
      this.redis.hget(itemKey(goodsId, 'sale'), 'epoch'),
      this.redis.hget(itemKey(goodsId, 'queue'), sn),
    ]).catch(unavailable);
    return epoch && entry ? fromEntry(goodsId, epoch, sn, entry) : undefined;
  }

  async apply(followUps: FollowUp[]): Promise<void> {
    // One call adds only so many tokens, so that a large item never blocks Redis for long.
    for (let pending = followUps; pending.length > 0;) {
      const keys = pending.flatMap(({ goodsId }) => itemKeys(goodsId));
      const args = [JSON.stringify(pending.map(encode))];
      const unfinished = await followUpScript(this.redis, keys, args).catch(unavailable);
      pending = unfinished.map((index) => ({ goodsId: pending[index]!.goodsId }));
    }
  }

  /** Replaces an item. The caller must keep its orders from changing meanwhile. */
  async load(load: Load): Promise<'resumed' | 'rebuilt'> {
    const { goodsId, epoch, lastEpoch, version, avail, held, rules, recentSns } = load;
    const staged = itemKey(goodsId, `buyers:${epoch}`);
    for await (const page of load.buyers) {
      await Promise.all([
        this.redis.hset(staged, page.flat()),
        this.redis.pexpire(staged, STAGING_MS),
      ]).catch(unavailable);
    }
    const fields = toFields({ epoch, version, avail, held, ...rules });
    const unsettled = Object.fromEntries(load.unsettled.map((one) => [one.sn, toEntry(one)]));
    const limited = rules.limit !== null;
    const args = [JSON.stringify({ fields, lastEpoch, limited, unsettled, recentSns })];
    const keys = [...itemKeys(goodsId), staged];
    const outcome = await loadItemScript(this.redis, keys, args).catch(unavailable);
    await this.apply([{ goodsId }]);
    return outcome;
  }

  /** Removes an item, unless its queue still has entries. */
  async retire(goodsId: number): Promise<boolean> {
    return (await retireScript(this.redis, itemKeys(goodsId), []).catch(unavailable)) === 'retired';
  }
}

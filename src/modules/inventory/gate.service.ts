import { Injectable } from '@nestjs/common';
import { Redis } from 'ioredis';
import { Batcher } from '../../platform/batcher.js';
import { groupBy } from '../../platform/collections.js';
import { unavailable } from '../../platform/problem.js';
import { loadScript } from '../../platform/redis/script.js';
import { itemKeys } from './keys.js';
import { fromEntry, type Reservation, type ReserveRequest } from './reservation.js';

const MAX_QUEUE_ENTRIES = 10_000;

export type GateRefusal =
  | 'not_started'
  | 'ended'
  | 'paused'
  | 'limit_reached'
  | 'sold_out'
  | 'insufficient_stock'
  /** The item's queue is full. */
  | 'busy'
  /** This sn was settled a short while ago. */
  | 'written';

export type Verdict =
  /** For an sn that is already queued, the reservation is that earlier one. */
  | { kind: 'reserved'; reservation: Reservation }
  | { kind: 'refused'; reason: GateRefusal; available: number; held: number; epoch: string }
  | { kind: 'needs_repair' };

interface ItemReply {
  epoch: string;
  held: number;
  verdicts: (true | string | [GateRefusal, number])[];
}

const reserveScript = loadScript<string>(new URL('scripts/reserve.lua', import.meta.url));

function toVerdict(
  request: ReserveRequest,
  item: ItemReply,
  index: number,
  nowMs: number,
): Verdict {
  const { epoch, held } = item;
  const { sn, goodsId, userId, quantity } = request;
  const verdict = item.verdicts[index]!;
  if (Array.isArray(verdict)) {
    return { kind: 'refused', reason: verdict[0], available: verdict[1], held, epoch };
  }
  const reservation =
    verdict === true
      ? { sn, goodsId, userId, quantity, reservedAtMs: nowMs, epoch }
      : fromEntry(goodsId, epoch, sn, verdict);
  return { kind: 'reserved', reservation };
}

/** Decides who gets tokens. All the requests that are waiting share one script call. */
@Injectable()
export class Gate {
  private readonly batcher = new Batcher((requests: ReserveRequest[]) => this.decide(requests));

  constructor(private readonly redis: Redis) {}

  /** Takes `quantity` tokens or none. After a failure, the reservation may exist all the same. */
  reserve(request: ReserveRequest): Promise<Verdict> {
    return this.batcher.add(request);
  }

  private async decide(requests: ReserveRequest[]): Promise<Verdict[]> {
    const groups = [...groupBy(requests, ({ goodsId }) => goodsId)];
    const batches = groups.map(([, group]) => ({
      sns: group.map(({ sn }) => sn),
      // Lua is slow at turning numbers into text.
      userIds: group.map(({ userId }) => String(userId)),
      quantities: group.map(({ quantity }) => String(quantity)),
    }));
    const keys = groups.flatMap(([goodsId]) => itemKeys(goodsId));
    const args = [MAX_QUEUE_ENTRIES, JSON.stringify(batches)];
    const reply = await reserveScript(this.redis, keys, args).catch(unavailable);
    const { nowMs, items } = JSON.parse(reply) as { nowMs: number; items: (ItemReply | false)[] };

    const cursors = new Map(groups.map(([id], index) => [id, { item: items[index], next: 0 }]));
    return requests.map((request) => {
      const cursor = cursors.get(request.goodsId)!;
      if (!cursor.item) return { kind: 'needs_repair' };
      return toVerdict(request, cursor.item, cursor.next++, nowMs);
    });
  }
}

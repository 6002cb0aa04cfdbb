import { Injectable } from '@nestjs/common';
import { withDeadline } from '../../platform/deadline.js';
import { Problem, unavailable } from '../../platform/problem.js';
import { Inventory, type Reservation } from '../inventory/index.js';
import type { Order } from './ledger/order.entity.js';
import { goodsIdOf } from './ledger/sn.js';
import { Lifecycle } from './lifecycle/lifecycle.service.js';
import type { Command } from './lifecycle/transitions.js';
import { toOrderView, toQueuedView } from './order.dto.js';
import { OrderProbe } from './purchase/order-probe.service.js';
import { Writer } from './purchase/writer.service.js';
import type { OwnedView } from './search/search.service.js';

/** How long someone who polls a queued order waits to hear whether MySQL has it. */
const POLL_PATIENCE_MS = 1_000;

const notFound = (): Problem => new Problem('not_found', { detail: 'There is no such order.' });

/** Finds and changes single orders, wherever they are. With `ownerId`, only that user's. */
@Injectable()
export class OrdersService {
  constructor(
    private readonly inventory: Inventory,
    private readonly probe: OrderProbe,
    private readonly writer: Writer,
    private readonly lifecycle: Lifecycle,
  ) {}

  async find(sn: string, ownerId?: number): Promise<OwnedView> {
    const found = await this.locate(sn, ownerId);
    return {
      userId: found.userId,
      view: 'epoch' in found ? toQueuedView(found) : toOrderView(found),
    };
  }

  async change(sn: string, command: Command, ownerId?: number): Promise<OwnedView> {
    const found = await this.locate(sn, ownerId);
    if ('epoch' in found && (await this.writer.write(found)) === 'stale') {
      unavailable(new Error('The item was reloaded while its order was queued'));
    }
    const outcome = await this.lifecycle.apply(found, command);
    if (!outcome) throw notFound();
    const { ruling, order } = outcome;
    if (ruling !== 'done') throw new Problem(ruling, { extra: { orderStatus: order.status } });
    return { userId: order.userId, view: toOrderView(order) };
  }

  private async locate(sn: string, ownerId: number | undefined): Promise<Order | Reservation> {
    const goodsId = goodsIdOf(sn);
    const found = goodsId === undefined ? undefined : await this.lookUp(goodsId, sn);
    if (!found || (ownerId !== undefined && found.userId !== ownerId)) throw notFound();
    return found;
  }

  /** Either store can answer while the other is down, but "not found" takes both. */
  private async lookUp(goodsId: number, sn: string): Promise<Order | Reservation | undefined> {
    // The queue comes first, because an entry leaves it only after its order is committed.
    const [inQueue] = await Promise.allSettled([this.inventory.findQueued(goodsId, sn)]);
    const written = this.probe.find({ goodsId, sn }).then(({ order }) => order);
    if (inQueue.status === 'rejected') return (await written) ?? unavailable(inQueue.reason);
    if (!inQueue.value) return written;
    const order = await withDeadline(written, POLL_PATIENCE_MS, () => undefined).catch(() => {});
    return order ?? inQueue.value;
  }
}

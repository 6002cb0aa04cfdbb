import { Injectable } from '@nestjs/common';
import { metrics } from '../../../platform/metrics.js';

export type Outcomes = Record<string, number>;

/** A series that starts at zero lets `rate()` see its first increase. The alerts read these. */
const FROM_THE_START = ['ordered', 'queued', 'sold_out', 'unavailable', 'busy', 'internal'];

/** Counts how purchases end: in total for Prometheus, and by the second for the console. */
@Injectable()
export class OutcomeTally {
  private bySecond = new Map<number, Outcomes>();

  constructor() {
    for (const outcome of FROM_THE_START) metrics.purchases.inc({ outcome }, 0);
  }

  count(outcome: string, tookMs: number): void {
    metrics.purchases.inc({ outcome });
    metrics.purchaseDuration.observe(tookMs / 1000);
    const second = Math.floor(Date.now() / 1000);
    let outcomes = this.bySecond.get(second);
    if (!outcomes) this.bySecond.set(second, (outcomes = {}));
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }

  /** What was counted since the last call, by Unix second on this replica's clock. */
  take(): [number, Outcomes][] {
    const taken = [...this.bySecond];
    this.bySecond = new Map();
    return taken;
  }
}

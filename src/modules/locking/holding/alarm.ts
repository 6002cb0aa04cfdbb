const ARM_AFTER_MS = 10;

const unarmed = new Set<Alarm>();
let arming: NodeJS.Timeout | undefined;

/**
 * A timer for something that seldom happens. Most waits and leases end within microseconds, so an
 * alarm becomes a real timer, which costs several calls into libuv, only if it lasts a moment.
 */
export class Alarm {
  private timer?: NodeJS.Timeout;

  /** `at` is on the `performance.now()` clock. */
  constructor(
    private readonly at: number,
    private readonly ring: () => void,
  ) {
    unarmed.add(this);
    arming ??= setTimeout(Alarm.armAll, ARM_AFTER_MS);
  }

  cancel(): void {
    if (!unarmed.delete(this)) clearTimeout(this.timer);
  }

  private static armAll(this: void): void {
    const now = performance.now();
    for (const alarm of unarmed) alarm.timer = setTimeout(alarm.ring, Math.max(1, Math.ceil(alarm.at - now)));
    unarmed.clear();
    arming = undefined;
  }
}

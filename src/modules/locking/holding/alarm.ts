const ARM_AFTER_MS = 10;

const unarmed: Alarm[] = [];

/**
 * A timer for something that seldom happens. Most waits and leases end within microseconds, so an
 * alarm becomes a real timer, which costs several calls into libuv, only if it lasts a moment.
 */
export class Alarm {
  private timer?: NodeJS.Timeout;

  /** `at` is on the `performance.now()` clock. */
  constructor(
    private readonly at: number,
    private ring: (() => void) | undefined,
  ) {
    if (unarmed.push(this) === 1) setTimeout(Alarm.armAll, ARM_AFTER_MS);
  }

  cancel(): void {
    this.ring = undefined;
    clearTimeout(this.timer);
  }

  private static armAll(this: void): void {
    const now = performance.now();
    for (const alarm of unarmed.splice(0)) {
      if (alarm.ring) alarm.timer = setTimeout(alarm.ring, Math.max(1, Math.ceil(alarm.at - now)));
    }
  }
}

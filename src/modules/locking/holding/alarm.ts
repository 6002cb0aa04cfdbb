const ARM_AFTER_MS = 200;

const unarmed: Alarm[] = [];

/**
 * A timer for something that seldom happens. Most waits and leases are over at once, so a distant
 * alarm becomes a real timer, which costs several calls into libuv, only if it lasts a while.
 */
export class Alarm {
  private timer?: NodeJS.Timeout;

  /** `at` is on the `performance.now()` clock. */
  constructor(
    private readonly at: number,
    private ring: (() => void) | undefined,
  ) {
    if (at - performance.now() <= ARM_AFTER_MS) this.arm();
    else if (unarmed.push(this) === 1) setTimeout(Alarm.armAll, ARM_AFTER_MS).unref();
  }

  cancel(): void {
    this.ring = undefined;
    clearTimeout(this.timer);
  }

  private arm(): void {
    if (this.ring)
      this.timer = setTimeout(this.ring, Math.max(1, Math.ceil(this.at - performance.now())));
  }

  private static armAll(this: void): void {
    for (const alarm of unarmed.splice(0)) alarm.arm();
  }
}

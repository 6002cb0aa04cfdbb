import { useEffect, useState } from 'preact/hooks';

const TICK_MS = 200;

/** The server's clock minus this page's stopwatch. The device's own clock may be anything. */
let offsetMs: number | undefined;

/** A reading is old by the time it arrives, so the one that gives the latest time is the best. */
export function noteServerTime(serverTime: string): void {
  offsetMs = Math.max(offsetMs ?? -Infinity, Date.parse(serverTime) - performance.now());
}

export const serverNow = (): number =>
  offsetMs === undefined ? Date.now() : offsetMs + performance.now();

/** The server's time, drawing the component again as each second passes. */
export function useServerNow(): number {
  const [, setSecond] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSecond(Math.floor(serverNow() / 1000)), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return serverNow();
}

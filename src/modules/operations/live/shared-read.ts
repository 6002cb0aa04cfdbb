/** Callers share one read while it runs, and its result or failure until `freshMs` after it began. */
export function sharedRead<T>(freshMs: number, read: () => Promise<T>): () => Promise<T> {
  let last: Promise<T> | undefined;
  let running = false;
  let staleAtMs = 0;
  return () => {
    if (!last || (!running && performance.now() >= staleAtMs)) {
      running = true;
      staleAtMs = performance.now() + freshMs;
      last = read().finally(() => (running = false));
    }
    return last;
  };
}

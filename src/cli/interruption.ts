/** Resolves on Ctrl-C or the like, which from now on no longer ends the process by itself. */
export function interruption(): Promise<void> {
  return new Promise((resolve) => {
    // The listeners stay: npm passes Ctrl-C on, so it arrives twice.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}

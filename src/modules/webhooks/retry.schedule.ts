const FIRST_DELAY_MS = 1_000;
const LONGEST_DELAY_MS = 6 * 3_600_000;
/** The delays before the last attempt add up to 75 hours. */
const MAX_ATTEMPTS = 27;

/** How long to wait after so many failed attempts, or null to give up. */
export function retryDelayMs(attempts: number): number | null {
  if (attempts >= MAX_ATTEMPTS) return null;
  const delayMs = Math.min(FIRST_DELAY_MS * 2 ** (attempts - 1), LONGEST_DELAY_MS);
  // Events that failed together should not all come back together.
  return Math.round(delayMs * (1 + Math.random() / 10));
}

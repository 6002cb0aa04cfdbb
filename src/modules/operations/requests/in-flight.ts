import type { Response } from 'express';

export interface Flight {
  response: Response;
  arrivedMs: number;
  older: Flight | undefined;
  newer: Flight | undefined;
}

/** The requests in flight, oldest first. A Map in place of this list doubled the tracker's cost. */
export class InFlight {
  oldest: Flight | undefined;
  private newest: Flight | undefined;

  add(response: Response): Flight {
    const older = this.newest;
    const flight = { response, arrivedMs: performance.now(), older, newer: undefined };
    if (older) older.newer = flight;
    else this.oldest = flight;
    return (this.newest = flight);
  }

  /** Safe to repeat. */
  remove(flight: Flight): void {
    const { older, newer } = flight;
    if (older) older.newer = newer;
    if (newer) newer.older = older;
    if (this.oldest === flight) this.oldest = newer;
    if (this.newest === flight) this.newest = older;
    flight.older = flight.newer = undefined;
  }
}

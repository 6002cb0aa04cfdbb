import { Injectable } from '@nestjs/common';
import type { NextFunction, Request, Response } from 'express';
import { randomBytes } from 'node:crypto';
import { Config } from '../../../config/index.js';
import { logFields, sendProblem, type Answered } from '../../../platform/http/problem.filter.js';
import { metrics } from '../../../platform/metrics.js';
import { Periodic } from '../../../platform/periodic.js';
import { Problem } from '../../../platform/problem.js';
import { reportTrouble } from '../../../platform/trouble.js';
import { Drain } from './drain.js';
import { OutcomeTally } from './outcome.tally.js';

/** With one pause between sweeps, this starts every answer within 5.5 s. */
const ANSWER_LIMIT_MS = 5_400;
const SWEEP_EVERY_MS = 100;

const REQUEST_ID = /^[\w.:=+/-]{1,128}$/;
/** As Express matches it. A malformed body is refused before any route is chosen. */
const PURCHASE_PATH = /^\/api\/orders\/?(\?|$)/i;

function outcomeOf(response: Answered): string {
  if (!response.headersSent) return 'abandoned';
  return response.problemCode ?? (response.statusCode === 202 ? 'queued' : 'ordered');
}

/** All that is done for every request: its id, its time limit and its metrics. */
@Injectable()
export class RequestTracker extends Periodic {
  /** Arrival times, oldest first, so that one sweep stands in for a timer on each request. */
  private readonly inFlight = new Map<Response, number>();
  private readonly idPrefix = `${randomBytes(6).toString('hex')}-`;
  private idCount = 0;

  constructor(
    private readonly config: Config,
    private readonly drain: Drain,
    private readonly tally: OutcomeTally,
  ) {
    super(SWEEP_EVERY_MS);
    drain.onBegin(() => {
      for (const response of this.inFlight.keys()) response.shouldKeepAlive = false;
    });
  }

  readonly track = (request: Request, response: Response, next: NextFunction): void => {
    const arrivedMs = performance.now();
    response.setHeader('X-Instance', this.config.instanceId);
    response.setHeader('X-Request-Id', this.idOf(request));
    if (this.drain.begun) response.shouldKeepAlive = false;
    const isPurchase = request.method === 'POST' && PURCHASE_PATH.test(request.url);
    this.inFlight.set(response, arrivedMs);
    response.on('close', () => {
      this.inFlight.delete(response);
      if (isPurchase) this.tally.count(outcomeOf(response), performance.now() - arrivedMs);
      else if (response.headersSent) metrics.otherResponses.inc({ status: response.statusCode });
    });
    next();
  };

  pass(): Promise<boolean> {
    const overdueMs = performance.now() - ANSWER_LIMIT_MS;
    for (const [response, arrivedMs] of this.inFlight) {
      if (arrivedMs > overdueMs) break;
      this.inFlight.delete(response);
      if (!response.headersSent) this.giveUp(response);
    }
    return Promise.resolve(false);
  }

  private idOf({ headers }: Request): string {
    const given = headers['x-request-id'];
    if (typeof given === 'string' && REQUEST_ID.test(given)) return given;
    return this.idPrefix + (++this.idCount).toString(36);
  }

  private giveUp(response: Response): void {
    const detail = 'No answer was ready in time. The request may still take effect.';
    reportTrouble(this.logger, 'Answered unavailable', detail, logFields(response));
    if (!response.req.complete) response.shouldKeepAlive = false;
    sendProblem(response, new Problem('unavailable', { detail }));
  }
}

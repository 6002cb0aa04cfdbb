import { Catch, HttpException, Logger } from '@nestjs/common';
import type { ArgumentsHost, ExceptionFilter } from '@nestjs/common';
import type { Response } from 'express';
import { Problem, type ProblemCode } from '../problem.js';
import { reportTrouble } from '../trouble.js';

/** Codes for what Nest, Express and the body parser refuse by themselves. */
const BY_STATUS: Partial<Record<number, ProblemCode>> = {
  403: 'forbidden',
  404: 'not_found',
  413: 'too_large',
  415: 'unsupported_media_type',
};

function toProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const { status = 500, message } = Object(error) as { status?: number; message?: string };
  if (status >= 500 || !(error instanceof HttpException || error instanceof Error)) {
    return new Problem('internal', { cause: error });
  }
  const code = BY_STATUS[status] ?? 'invalid_request';
  return new Problem(code, code === 'too_large' ? {} : { detail: message });
}

/** Answers every error as RFC 9457 problem details. Refusals are not logged. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  private readonly logger = new Logger('Http');

  catch(error: unknown, host: ArgumentsHost): void {
    const response = host.getArgByIndex<Response>(1);
    const problem = toProblem(error);
    if (problem.code === 'internal') {
      const requestId = response.getHeader('X-Request-Id');
      const stack = error instanceof Error ? error.stack : String(error);
      this.logger.error({ message: 'A request failed', requestId, stack });
    } else if (problem.cause) {
      reportTrouble(this.logger, `Answered ${problem.code}`, problem);
    }
    if (response.headersSent) response.destroy();
    else sendProblem(response, problem);
  }
}

export function sendProblem(response: Response, problem: Problem): void {
  if (problem.retryAfterSeconds) response.setHeader('Retry-After', problem.retryAfterSeconds);
  response.statusCode = problem.getStatus();
  response.setHeader('Content-Type', 'application/problem+json; charset=utf-8');
  response.end(JSON.stringify(problem.getResponse()));
}

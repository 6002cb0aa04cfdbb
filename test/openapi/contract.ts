import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import assert from 'node:assert/strict';
import type { Client, Reply } from '../support/index.js';

export interface Request {
  /** Values for the path's parameters; the rest make the query. */
  params?: Record<string, unknown>;
  /** Default: the document's example. */
  body?: unknown;
  headers?: Record<string, string>;
}

/** Calls operations by their names in the document, and holds each reply against it. */
export class Contract {
  /** By name, such as `GET /api/goods/{id}`. */
  readonly operations = new Map<string, any>();
  /** Every `name status type` and every problem code that a real reply has shown. */
  readonly seen = new Set<string>();
  private readonly ajv = new Ajv2020({ strict: false });
  private readonly validators = new Map<string, ValidateFunction>();

  constructor(readonly document: any) {
    addFormats(this.ajv);
    for (const [path, item] of Object.entries<any>(document.paths)) {
      for (const [method, operation] of Object.entries(item)) {
        this.operations.set(`${method.toUpperCase()} ${path}`, operation);
      }
    }
  }

  /** What is wrong with a value, if anything. */
  faults(schema: object, value: unknown): string | undefined {
    const key = JSON.stringify(schema);
    const validate =
      this.validators.get(key) ??
      this.ajv.compile({ ...schema, components: this.document.components });
    this.validators.set(key, validate);
    return validate(value) ? undefined : this.ajv.errorsText(validate.errors);
  }

  example(name: string) {
    return this.operations.get(name).requestBody?.content['application/json'].example;
  }

  async call(client: Client, name: string, request: Request = {}): Promise<Reply> {
    assert.ok(this.operations.has(name), `${name} is not documented`);
    const { params = {}, body = this.example(name), headers } = request;
    let [method, path] = name.split(' ');
    const query = new URLSearchParams();
    for (const [key, value] of Object.entries(params)) {
      if (path.includes(`{${key}}`)) path = path.replace(`{${key}}`, String(value));
      else query.set(key, String(value));
      assert.ok(this.parameters(name).includes(key), `${name} does not document ${key}`);
    }
    const reply = await client.send(method, `${path}?${query.toString()}`, body, headers);
    this.check(name, reply);
    return reply;
  }

  check(name: string, { status, headers, body }: Reply): void {
    const about = `${name} answered ${status} ${JSON.stringify(body)}`;
    const response = this.operations.get(name).responses[status];
    assert.ok(response, `${about}, but the status is not documented`);
    for (const header of Object.keys(response.headers ?? {})) {
      assert.ok(headers[header.toLowerCase()], `${about} without ${header}`);
    }
    const type = headers['content-type']?.split(';')[0] ?? 'empty';
    this.seen.add(`${name} ${status} ${type}`);
    if (!response.content)
      return assert.equal(body, undefined, `${about}, but no body is documented`);
    const media = response.content[type];
    assert.ok(media, `${about}, but ${type} is not documented`);
    const faults = this.faults(media.schema, body);
    assert.ok(!faults, `${about}, but ${faults}`);
    if (status < 400) return;
    assert.ok(media.examples[body.code], `${about}, but the code is not documented`);
    this.seen.add(body.code);
  }

  private parameters(name: string): string[] {
    return this.operations.get(name).parameters.map((parameter: any) => parameter.name);
  }
}

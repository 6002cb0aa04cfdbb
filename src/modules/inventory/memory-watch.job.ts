import { Injectable } from '@nestjs/common';
import { Redis } from 'ioredis';
import { Periodic } from '../../platform/periodic.js';

/** Warns of a Redis that may drop keys. It would do so silently, unlike one that is full. */
@Injectable()
export class MemoryWatch extends Periodic {
  constructor(private readonly redis: Redis) {
    super(60_000);
  }

  async pass(): Promise<boolean> {
    const info = await this.redis.info('memory');
    const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1];
    if (/^maxmemory:[1-9]/m.test(info) && policy !== 'noeviction') {
      this.logger.warn(
        `Redis may evict keys (maxmemory-policy ${policy}). Stock stays exact, but sessions, ` +
          'locks and queued purchases can vanish. Set maxmemory-policy to noeviction.',
      );
    }
    return false;
  }
}

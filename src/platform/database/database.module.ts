import { Module, type DynamicModule } from '@nestjs/common';
import { Config } from '../../config/index.js';
import { openPool, type Entities } from './data-source.js';
import { Database } from './database.js';
import { migrate } from './migrate.js';

@Module({})
export class DatabaseModule {
  static of(entities: Entities): DynamicModule {
    const useFactory = async ({ databaseUrl }: Config): Promise<Database> => {
      await migrate(databaseUrl);
      return new Database(await openPool(databaseUrl, entities));
    };
    const providers = [{ provide: Database, inject: [Config], useFactory }];
    return { module: DatabaseModule, global: true, providers, exports: [Database] };
  }
}

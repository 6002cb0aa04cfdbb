import { Module, type DynamicModule } from '@nestjs/common';

@Module({})
export class LockingModule {
  static forRoot(_options: {
    url?: string;
    quorum?: string[];
    onWait?: (waitedMs: number) => void;
  }): DynamicModule {
    return { module: LockingModule, global: true };
  }
}

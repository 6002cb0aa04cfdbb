import { Module, type DynamicModule } from '@nestjs/common';

@Module({})
export class SessionsModule {
  static forRoot(_options: {
    url: string;
    secrets: string[];
    idleSeconds: number;
    lifetimeSeconds: number;
    maxPerUser: number;
    rateLimits: Record<string, number>;
  }): DynamicModule {
    return { module: SessionsModule, global: true };
  }
}

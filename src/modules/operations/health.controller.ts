import { Controller, Get } from '@nestjs/common';

@Controller('health')
export class HealthController {
  @Get(['live', 'ready'])
  check(): { status: 'ok' } {
    return { status: 'ok' };
  }
}

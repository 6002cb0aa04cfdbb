import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';

export function serveOpenApi(app: INestApplication): void {
  const base = new DocumentBuilder().setTitle('Seckill').addBearerAuth().addCookieAuth().build();
  SwaggerModule.setup('docs', app, () => SwaggerModule.createDocument(app, base), {
    jsonDocumentUrl: 'openapi.json',
  });
}

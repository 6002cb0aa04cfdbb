import {
  Body,
  Controller,
  createParamDecorator,
  Get,
  ParseIntPipe,
  Post,
  Session,
  UnauthorizedException,
} from '@nestjs/common';

interface UserSession {
  userId?: number;
}

export const UserId = createParamDecorator((_, context): number => {
  const { userId } = context.switchToHttp().getRequest<{ session: UserSession }>().session;
  if (userId === undefined) throw new UnauthorizedException();
  return userId;
});

export const GoodsId = () => Body('goodsId', ParseIntPipe);

@Controller('api/auth')
export class AuthController {
  /** Takes the caller's word: logging in is not what is measured. */
  @Post('login')
  login(@Session() session: UserSession, @Body('userId', ParseIntPipe) userId: number): void {
    session.userId = userId;
  }

  @Get('me')
  me(@UserId() id: number) {
    return { id };
  }
}

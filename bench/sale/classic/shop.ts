import { ConflictException, Injectable } from '@nestjs/common';
import { Redis } from 'ioredis';
import { createPool, type ResultSetHeader, type RowDataPacket } from 'mysql2/promise';
import { randomUUID } from 'node:crypto';

export interface Order {
  sn: string;
  goodsId: number;
  userId: number;
}

export const newOrder = (goodsId: number, userId: number): Order => ({
  sn: randomUUID(),
  goodsId,
  userId,
});

export const soldOut = () => new ConflictException({ code: 'sold_out' });

/** The stores, and the SQL that the strategies share. Every order is for one unit. */
@Injectable()
export class Shop {
  readonly redis = new Redis(process.env.REDIS_URL!);
  private readonly pool = createPool({
    uri: process.env.DATABASE_URL,
    allowPublicKeyRetrieval: true,
    connectionLimit: 16,
    trace: false,
  });

  async readStock(goodsId: number): Promise<number> {
    const [rows] = await this.pool.execute<({ stock: number } & RowDataPacket)[]>(
      'SELECT stock FROM goods WHERE id = ?',
      [goodsId],
    );
    return rows[0]?.stock ?? 0;
  }

  /** Writes the order, and a stock that the caller worked out. */
  writeWithStock(order: Order, stock: number): Promise<Order> {
    return this.commit(order, 'UPDATE goods SET stock = ? WHERE id = ?', [stock, order.goodsId]);
  }

  /** Writes the order, and takes one unit from whatever the stock is by then. */
  write(order: Order): Promise<Order> {
    const take = 'UPDATE goods SET stock = stock - 1 WHERE id = ? AND stock > 0';
    return this.commit(order, take, [order.goodsId]);
  }

  private async commit(order: Order, update: string, values: number[]): Promise<Order> {
    const connection = await this.pool.getConnection();
    try {
      await connection.beginTransaction();
      await connection.execute(
        'INSERT INTO orders (sn, goods_id, user_id, created_at) VALUES (?, ?, ?, NOW())',
        [order.sn, order.goodsId, order.userId],
      );
      // Last, so that the row that everyone wants is locked for as short a time as possible.
      const [{ affectedRows }] = await connection.execute<ResultSetHeader>(update, values);
      if (affectedRows === 0) throw soldOut();
      await connection.commit();
      return order;
    } catch (error) {
      await connection.rollback();
      throw error;
    } finally {
      connection.release();
    }
  }
}

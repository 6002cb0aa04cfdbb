import { Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('sec_user')
export class User {
  @PrimaryGeneratedColumn()
  id!: number;
}

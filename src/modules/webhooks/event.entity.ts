import { Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('sec_event')
export class WebhookEvent {
  @PrimaryGeneratedColumn()
  id!: number;
}

import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** A password account has `usernameKey` and `passwordHash`. A signed-on one has `sub` instead. */
@Entity('sec_user')
export class User {
  @PrimaryGeneratedColumn()
  id!: number;

  @Column('varchar')
  username!: string;

  @Column('varbinary', { name: 'username_key', nullable: true })
  usernameKey!: Buffer | null;

  @Column('varbinary', { nullable: true })
  sub!: Buffer | null;

  @Column('varchar', { name: 'password_hash', nullable: true })
  passwordHash!: string | null;

  @Column('boolean')
  blocked!: boolean;

  /** Unix seconds. */
  @Column('bigint', { name: 'create_at' })
  createAt!: number;
}

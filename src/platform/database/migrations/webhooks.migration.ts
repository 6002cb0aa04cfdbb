import { SqlMigration } from './migration.js';

export class Webhooks extends SqlMigration {
  readonly name = 'Webhooks1798848000003';
  protected readonly statements = [];
}

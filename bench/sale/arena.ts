import type { Client, Cluster } from '../../test/support/index.js';
import { progress } from '../support/report.js';
import { seeding, seedSale } from '../support/seed.js';
import { DEFAULTS } from '../support/setup.js';
import type { Seller } from './cases.js';
import type { Classics } from './classic.contender.js';
import type { Contender } from './contender.js';
import { Product } from './product.contender.js';

/** At ten attempts a user a second, these can send 50,000 a second without being limited. */
export const SESSIONS = 5_000;

/** Gives the machine to one seller at a time. The others' processes are stopped meanwhile. */
export class Arena {
  private seeded = false;

  constructor(
    readonly cluster: Cluster,
    private readonly classics: Classics,
    private readonly buyers: Client[],
  ) {
    cluster.replicas[0]!.freeze();
  }

  async turn<T>(seller: Seller, work: (contender: Contender) => Promise<T>): Promise<T> {
    const contender = await this.contender(seller);
    for (const server of contender.servers) server.thaw();
    // A stopped replica's connections to MySQL have timed out, and it has to notice.
    if (contender instanceof Product) await contender.ready();
    const result = await work(contender);
    await contender.clear();
    for (const server of contender.servers) server.freeze();
    return result;
  }

  /** Swaps in an order table with a million rows for the time of `work`. */
  async withStoredOrders<T>(product: Contender, work: () => Promise<T>): Promise<T> {
    if (this.seeded) await this.swapTables();
    else await this.seed();
    const result = await work();
    await (product as Product).close();
    await this.swapTables();
    return result;
  }

  private async seed(): Promise<void> {
    progress('Storing 1,000,000 orders');
    await this.cluster.sql('CREATE TABLE other_order LIKE sec_order');
    const userId = `n % ${SESSIONS} + 1`;
    await seeding(this.cluster, (db) => seedSale(db, { orders: 1_000_000, userId }));
    this.seeded = true;
  }

  private async swapTables(): Promise<void> {
    await this.cluster.sql(
      'RENAME TABLE sec_order TO swapped, other_order TO sec_order, swapped TO other_order',
    );
  }

  private async contender(seller: Seller): Promise<Contender> {
    if (seller !== 'product' && seller !== 'pair') return this.classics.get(seller);
    const servers = this.cluster.replicas;
    if (seller === 'pair' && servers.length < 2) {
      await (await this.cluster.addReplica(DEFAULTS)).start();
    }
    return new Product(this.cluster, servers.slice(0, seller === 'pair' ? 2 : 1), this.buyers);
  }
}

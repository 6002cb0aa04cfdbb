export { freePort, provide } from '../../src/cli/local/index.js';
export { Client, type Reply } from './client.js';
export { startCluster, type Cluster, type ClusterOptions } from './cluster.js';
export { pathWithServers, seckill, seckillUp } from './command.js';
export { startProxy, type Proxy } from './proxy.js';
export { Sale, tally } from './sale.js';
export * from './stores.js';
export { tempDir } from './temp.js';
export { until } from './until.js';

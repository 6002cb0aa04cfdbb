export { Daemon } from './daemon.js';
export { atExit } from './at-exit.js';
export { startMysql } from './mysql.server.js';
export { startNginx } from './nginx.server.js';
export { freePort } from './ports.js';
export { provide } from './programs.js';
export { startRedis } from './redis.server.js';
export { replicaDaemon } from './replica.server.js';
export { newSecrets, type Secrets } from './secrets.js';

export { Config } from './config.js';
export { ConfigModule } from './config.module.js';
export { readEnvFile } from './env-file.js';

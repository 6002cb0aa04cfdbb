// Preloaded into a replica: on SIGUSR2 it prints the bytes that a full collection cannot free.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

process.on('SIGUSR2', () => {
  collect();
  const { heapUsed, external } = process.memoryUsage();
  console.log(`live bytes: ${heapUsed + external};`);
});

import { Command } from 'commander';

export const serveCommand = new Command('serve')
  .summary('run one replica')
  .description(
    'Run one replica on HOST and PORT. It needs DATABASE_URL, REDIS_URL, SESSION_SECRET and ' +
      'ADMIN_TOKEN, and applies pending migrations.',
  )
  .action(async () => {
    await import('../main.js');
  });

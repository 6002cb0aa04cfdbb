import { execa } from 'execa';
import { mkdir, readdir } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { createInterface } from 'node:readline/promises';
import which from 'which';
import { HOME, makeHome } from './home.js';

interface Program {
  commands: string[];
  conda?: string;
  brew: string;
  apt: string;
  /** The Debian package is only unpacked, because installing it would start a public service. */
  unpack?: true;
}

const PROGRAMS = {
  redis: {
    commands: ['redis-server', 'valkey-server'],
    conda: 'redis-server',
    brew: 'redis',
    apt: 'redis-server',
  },
  mysql: {
    commands: ['mysqld', 'mariadbd'],
    conda: 'mysql-server',
    brew: 'mysql',
    apt: 'mariadb-server',
  },
  nginx: { commands: ['nginx'], conda: 'nginx', brew: 'nginx', apt: 'nginx' },
  promtool: { commands: ['promtool'], brew: 'prometheus', apt: 'prometheus', unpack: true },
  compose: {
    commands: ['docker-compose'],
    conda: 'docker-compose',
    brew: 'docker-compose',
    apt: 'docker-compose',
  },
  chromium: {
    commands: ['chromium', 'chromium-browser', 'google-chrome', 'Google Chrome'],
    brew: 'google-chrome',
    apt: 'chromium',
  },
} satisfies Record<string, Program>;

type ProgramName = keyof typeof PROGRAMS;

/** Where packages put programs that are not on an ordinary user's PATH. */
const BEYOND_PATH = ['/usr/sbin', '/Applications/Google Chrome.app/Contents/MacOS'];

function find(commands: string[], ...folders: string[]): string | undefined {
  const path = [process.env.PATH, ...folders].join(delimiter);
  return commands.flatMap((command) => which.sync(command, { path, nothrow: true }) ?? [])[0];
}

/** The path of a program, which is installed first if the machine lacks it. */
export async function provide(name: ProgramName): Promise<string> {
  const program: Program = PROGRAMS[name];
  const prefix = resolve(HOME, 'tools', name);
  // sbin first: conda-forge's bin/nginx is a wrapper that fails in a path with a space.
  const folders = [
    join(prefix, 'sbin'),
    join(prefix, 'bin'),
    join(prefix, 'usr/bin'),
    ...BEYOND_PATH,
  ];
  const locate = () => find(program.commands, ...folders);
  if (!locate()) await install(program, prefix);
  const path = locate();
  if (!path) throw missing(program);
  return path;
}

async function install(program: Program, prefix: string): Promise<void> {
  const conda = find(['micromamba', 'mamba', 'conda']);
  if (conda && program.conda) {
    await makeHome();
    const channel = ['--override-channels', '-c', 'conda-forge'];
    await run([conda, 'create', '-y', '-q', '-p', prefix, ...channel, program.conda]);
  } else if (find(['brew'])) {
    await installForMachine(program, [['brew', 'install', program.brew]]);
  } else if (find(['apt-get']) && program.unpack) {
    await unpack(program, prefix);
  } else if (find(['apt-get'])) {
    const apt = process.getuid?.() === 0 ? ['apt-get'] : ['sudo', 'apt-get'];
    await installForMachine(program, [
      [...apt, 'update'],
      [...apt, 'install', '-y', '--no-install-recommends', program.apt],
    ]);
  }
}

async function unpack(program: Program, prefix: string): Promise<void> {
  await makeHome();
  await mkdir(prefix, { recursive: true });
  if (process.getuid?.() === 0) await run(['apt-get', 'update']);
  // Newer Debians give the command a package of its own.
  for (const name of [...program.commands, program.apt]) {
    if (await run(['apt-get', 'download', name], prefix)) break;
  }
  const packages = (await readdir(prefix)).filter((name) => name.endsWith('.deb'));
  for (const file of packages) await run(['dpkg', '-x', file, '.'], prefix);
}

async function installForMachine(program: Program, commands: string[][]): Promise<void> {
  if (process.stdin.isTTY) {
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await terminal
      .question(
        `${program.commands[0]} is missing. This installs it for the whole machine, and the ` +
          `package may start a service of its own:\n` +
          `  ${commands.map((words) => words.join(' ')).join(' && ')}\nRun it? [y/N] `,
      )
      .finally(() => terminal.close());
    if (!/^y(es)?$/i.test(answer.trim())) return;
  }
  for (const command of commands) if (!(await run(command))) return;
}

async function run([command = '', ...args]: string[], cwd = '.'): Promise<boolean> {
  process.stderr.write(`Running: ${command} ${args.join(' ')}\n`);
  const { failed } = await execa(command, args, { cwd, stdio: ['inherit', 2, 2], reject: false });
  return !failed;
}

function missing({ commands, conda, brew, apt }: Program): Error {
  const lines = [`sudo apt-get install ${apt}`, `brew install ${brew}`];
  if (conda) lines.push(`conda install -c conda-forge ${conda}`);
  return new Error([`${commands[0]} is missing. Install it with one of:`, ...lines].join('\n  '));
}

import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * Runs a shell command once this process is gone, even after SIGKILL, which no handler sees: a
 * shell waits on a pipe that the kernel closes. Returns a function that calls it off.
 */
export function atExit(command: string, ...args: string[]): () => void {
  const shell = spawn('/bin/sh', ['-c', `read _; ${command}`, 'sh', ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.unref();
  (shell.stdin as Socket).unref();
  return () => shell.kill('SIGKILL');
}

/** Sees to it that a child spawned as `detached`, and its own children, end with this process. */
export function killAtExit(child: Pick<ChildProcess, 'pid' | 'once'>): void {
  if (child.pid) child.once('exit', atExit('kill -s KILL -- "-$1"', String(child.pid)));
}

import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const VERSIONS = '/usr/lib/postgresql';

export function installPostgres(): void {
  if (existsSync('/usr/bin/pg_createcluster')) return;
  execFileSync('apt-get', ['update'], { stdio: 'pipe' });
  execFileSync('apt-get', ['install', '--yes', '--no-install-recommends', 'postgresql'], { stdio: 'pipe' });
}

/** Debian's PostgreSQL with its default settings, in a scratch folder and on a socket there. It needs root. */
export class Postgres {
  private readonly folder = mkdtempSync(join(tmpdir(), 'towline-postgres-'));

  constructor() {
    chmodSync(this.folder, 0o777);
    this.run('initdb', '--no-sync', '--encoding=UTF8', 'data');
    this.run('pg_ctl', 'start', '-D', 'data', '-l', 'log', '-o', `-k ${this.folder} -c listen_addresses=`);
  }

  /** Of the process that starts all its others. */
  get pid(): number {
    return Number.parseInt(readFileSync(join(this.folder, 'data/postmaster.pid'), 'utf8'), 10);
  }

  /** Gives its URL. */
  newDatabase(): string {
    const name = randomUUID();
    this.run('createdb', '--host', this.folder, name);
    return `postgres://postgres@/${name}?host=${this.folder}`;
  }

  restart(): void {
    this.run('pg_ctl', 'restart', '-D', 'data', '-l', 'log', '-m', 'fast');
  }

  remove(): void {
    this.run('pg_ctl', 'stop', '-D', 'data', '-m', 'immediate');
    rmSync(this.folder, { recursive: true });
  }

  private run(program: string, ...args: string[]): void {
    const newest = String(Math.max(...readdirSync(VERSIONS).map(Number)));
    const path = join(VERSIONS, newest, 'bin', program);
    execFileSync('runuser', ['-u', 'postgres', '--', path, ...args], { cwd: this.folder, stdio: 'pipe' });
  }
}

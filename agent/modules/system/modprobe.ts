import { release } from 'node:os';
import { split } from '#shared/python/shlex.ts';
import type { Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { joinLines, readLines } from '../../module/lines.ts';
import { defineModule, fail } from '../../module/module.ts';
import { choice, str } from '../../module/params.ts';
import { ask, program, run } from '../../module/run.ts';

const LOADED_AT_BOOT = '/etc/modules-load.d';
const OPTIONS = '/etc/modprobe.d';

/** The kernel makes no difference between `-` and `_` in a module's name. */
function canonical(name: string | undefined): string | undefined {
  return name?.replaceAll('-', '_');
}

function isLoaded(host: Host, name: string): boolean {
  const loaded = host.readText('/proc/modules')?.match(/^\S+/gm) ?? [];
  const builtIn = (): string[] =>
    host.readText(`/lib/modules/${release()}/modules.builtin`)?.match(/[^/\n]+(?=\.ko$)/gm) ?? [];
  const isIt = (other: string): boolean => canonical(other) === canonical(name);
  return loaded.some(isIt) || builtIn().some(isIt);
}

function wordsOf(line: string): string[] {
  return line
    .replace(/[#;].*/s, '')
    .trim()
    .split(/\s+/);
}

/** The lines of a folder's `.conf` files that begin with `lead` and the module's name. */
class Configuration {
  private readonly folder: string;
  private readonly lead: readonly string[];
  private readonly name: string;
  private readonly files: (readonly [path: string, lines: string[]])[];

  constructor(host: Host, folder: string, lead: readonly string[], name: string) {
    this.folder = folder;
    this.lead = lead;
    this.name = name;
    const paths = host
      .list(folder)
      .filter((file) => file.endsWith('.conf'))
      .map((file) => host.realPath(`${folder}/${file}`));
    this.files = paths.map((path) => [path, readLines(host, path) ?? []]);
    host.manages(`${folder}/${name}.conf`);
  }

  private concerns(line: string): boolean {
    const words = wordsOf(line);
    return [...this.lead, this.name].every((word, at) => canonical(words[at]) === canonical(word));
  }

  /** What each such line has after the name. */
  entries(): string[][] {
    const lines = this.files.flatMap(([, lines]) => lines).filter((line) => this.concerns(line));
    return lines.map((line) => wordsOf(line).slice(this.lead.length + 1));
  }

  /** Turns those lines into comments, and puts these in the module's own file. That file's other lines stay. */
  async *replace(entries: readonly (readonly string[])[]): Changes {
    const own = `${this.folder}/${this.name}.conf`;
    for (const [path, lines] of this.files) {
      if ((path === own && entries.length > 0) || !lines.some((line) => this.concerns(line))) continue;
      const content = joinLines(lines.map((line) => (this.concerns(line) ? `#${line}` : line)));
      yield { kind: 'write', path, content, diff: false };
    }
    if (entries.length === 0) return;
    const old = this.files.find(([path]) => path === own)?.[1] ?? [];
    const kept = old.filter((line) => !this.concerns(line) && !this.concerns(line.slice(1)));
    const added = entries.map((entry) => `${[...this.lead, this.name, ...entry].join(' ')}\n`);
    yield { kind: 'write', path: own, content: joinLines([...added, ...kept]), diff: false };
  }
}

export default defineModule({
  name: 'community.general.modprobe',
  summary: 'Load or unload a kernel module, now and at boot.',
  params: {
    name: str("The module's name.", { required: true }),
    state: choice('Whether it should be loaded now.', ['present', 'absent'], { default: 'present' }),
    params: str('Its parameters, as `name=value` words.', { default: '' }),
    persistent: choice(
      'Whether it is loaded at boot. `disabled` leaves that as it is.',
      ['disabled', 'absent', 'present'],
      {
        default: 'disabled',
      },
    ),
  },

  async *converge({ name, state, params, persistent }, host) {
    if (!/^\w[\w:.-]*$/.test(name)) fail(`'${name}' is not the name of a kernel module`);
    if (isLoaded(host, name) !== (state === 'present')) {
      const modprobe = program(host, 'modprobe');
      const words = state === 'present' ? [name, ...split(params)] : ['-r', name];
      // The dry run lets check mode tell that there is no such module.
      await ask(host, [modprobe, '-n', ...words]);
      yield* run([modprobe, ...words]);
    }

    if (persistent !== 'disabled') {
      const atBoot = new Configuration(host, LOADED_AT_BOOT, [], name);
      if (atBoot.entries().length > 0 !== (persistent === 'present'))
        yield* atBoot.replace(persistent === 'present' ? [[]] : []);
      const options = new Configuration(host, OPTIONS, ['options'], name);
      const wanted = (persistent === 'present' && params.match(/\S+/g)) || [];
      if (options.entries().flat().sort().join() !== wanted.toSorted().join())
        yield* options.replace(wanted.map((word) => [word]));
    }
    return { name, state, params };
  },
});

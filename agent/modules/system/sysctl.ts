import type { Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { asBytes, joinLines, readLines } from '../../module/lines.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, path, str } from '../../module/params.ts';
import { program } from '../../module/run.ts';
import { option } from './options.ts';

function normalize(value: string): string {
  if (/^(y|yes|on|true|t)$/i.test(value)) return '1';
  return /^(n|no|off|false|f)$/i.test(value) ? '0' : value.trim();
}

/** In a dotted name a slash stands for a dot, as in `net.ipv4.conf.eth0/100.rp_filter`: see sysctl.d(5). */
function running(host: Host, name: string): string | undefined {
  const file = `/proc/sys/${/^[^./]*\./.test(name) ? name.replace(/[./]/g, (mark) => (mark === '.' ? '/' : '.')) : name}`;
  try {
    return host.readText(file);
  } catch {
    // Some keys can only be written.
    return undefined;
  }
}

function words(value: string | undefined): string | undefined {
  return value?.trim().split(/\s+/).join(' ');
}

function setting(line: string): [key: string, value: string] | undefined {
  const at = line.indexOf('=');
  return at < 0 || /^[#;]/.test(line) ? undefined : [line.slice(0, at).trim(), line.slice(at + 1).trim()];
}

/** Ansible writes the whole file anew: `key=value` without spaces, and each key once. */
function rewritten(lines: readonly string[], settings: ReadonlyMap<string, string>): Buffer {
  const left = new Map(settings);
  const kept = lines.flatMap((line) => {
    const key = setting(line)?.[0];
    if (key === undefined) return [`${line}\n`];
    const value = left.get(key);
    return left.delete(key) ? [`${key}=${value}\n`] : [];
  });
  return joinLines([...kept, ...[...left].map(([key, value]) => `${key}=${value}\n`)]);
}

/** Some versions of sysctl exit with 0 when the kernel refuses a value. */
async function* sysctl(host: Host, args: readonly string[], failure: string): Changes {
  const { command } = yield { kind: 'run', argv: [program(host, 'sysctl'), ...args], env: { LC_ALL: 'C' } };
  if (
    command &&
    (command.rc !== 0 ||
      /^sysctl: setting key "[^"]+": (Invalid argument|Read-only file system)$/m.test(command.stderr))
  )
    fail(`${failure}: ${command.stdout}${command.stderr}`);
}

export default defineModule({
  name: 'ansible.posix.sysctl',
  summary: 'Keep a kernel setting in a sysctl file, and in the running kernel.',
  params: {
    name: str('The key, such as `net.ipv4.ip_forward`.', { required: true, aliases: ['key'] }),
    value: str('Its value.', { aliases: ['val'] }),
    state: choice('Whether it should be in the file.', ['present', 'absent'], { default: 'present' }),
    sysctl_file: path('The file.', { default: '/etc/sysctl.conf' }),
    reload: bool('Load the file when it changes, or when the kernel has another value.', { default: true }),
    sysctl_set: bool('Set this key in the kernel if it has another value.', { default: false }),
    ignoreerrors: bool('Pass over keys that the kernel does not have.', { default: false }),
  },
  rules: { requiredIf: [['state', 'present', ['value']]] },

  async *converge(args, host) {
    const name = args.name.trim();
    const value = args.state === 'present' ? normalize(args.value ?? '') : undefined;
    if (!name) fail('name cannot be blank');
    if (args.state === 'present' && args.value === '') fail('value cannot be blank');
    if (/[\r\n]/.test(name + value)) fail('name and value cannot hold a line break');
    const file = host.realPath(args.sysctl_file);
    host.manages(file);
    const lines = (readLines(host, file) ?? []).map((line) => line.replace(/^[ \t]+|[ \t\r\n]+$/g, ''));
    const settings = new Map(lines.map(setting).filter((entry) => entry !== undefined));
    const stored = settings.get(asBytes(name)) === (value && asBytes(value));
    const live = value === undefined || words(running(host, name)) === words(value);
    const lenient = option('-e', args.ignoreerrors);

    if (args.sysctl_set && !live) yield* sysctl(host, [...lenient, '-w', `${name}=${value}`], `setting ${name} failed`);
    if (!stored) {
      if (value === undefined) settings.delete(asBytes(name));
      else settings.set(asBytes(name), asBytes(value));
      yield { kind: 'write', path: file, content: rewritten(lines, settings), diff: false };
    }
    if (args.reload && !(stored && live)) yield* sysctl(host, [...lenient, '-p', file], 'Failed to reload sysctl');
  },
});

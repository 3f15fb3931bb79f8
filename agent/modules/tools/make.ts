import { str as text } from '#shared/python/repr.ts';
import { quote } from '#shared/python/shlex.ts';
import { defineModule, fail } from '../../module/module.ts';
import { int, mapping, path, str, strings } from '../../module/params.ts';
import { program } from '../../module/run.ts';
import { option } from '../system/options.ts';

export default defineModule({
  name: 'community.general.make',
  summary: "Bring a Makefile's targets up to date.",
  params: {
    chdir: path('The folder to run in.', { required: true }),
    target: str("The target. By default the Makefile's first."),
    targets: strings('Several targets.'),
    params: mapping('Variables for make. One with no value is passed as a bare word.'),
    file: path('Another Makefile.'),
    jobs: int('How many recipes may run at once.'),
    make: path('The program. By default `gmake` or `make`.'),
  },
  rules: { exclusive: [['target', 'targets']] },

  async *converge({ chdir, target, targets, params, file, jobs, make }, host) {
    const argv = [
      make ?? host.which('gmake') ?? program(host, 'make'),
      ...option('-j', jobs),
      ...option('-f', file),
      ...(target ? [target] : (targets ?? [])),
      ...[...(params ?? [])].map(([name, value]) => (value === null ? text(name) : `${text(name)}=${text(value)}`)),
    ];
    const question = await host.query({ argv: [...argv, '-q'], cwd: chdir });
    const command = argv.map(quote).join(' ');
    const made = question.rc === 0 ? undefined : (yield { kind: 'run', argv, cwd: chdir }).command;
    if (made && made.rc !== 0) fail(made.stderr.trim(), { cmd: command, ...made });
    const { stdout, stderr } = made ?? question;
    return {
      chdir,
      target: target ?? null,
      targets: targets ?? null,
      params: params ?? null,
      file: file ?? null,
      jobs: jobs ?? null,
      command,
      stdout: stdout.replace(/[\r\n]+$/, ''),
      stderr: stderr.replace(/[\r\n]+$/, ''),
    };
  },
});

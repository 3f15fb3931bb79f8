import { basename } from 'node:path';
import { quote, split } from '#shared/python/shlex.ts';
import { defineModule, fail } from '../../module/module.ts';
import { str } from '../../module/params.ts';
import { decrypt, projectFile } from '../../module/project-file.ts';
import { guardParams, outcomeOf, settledBy } from './execution.ts';

export default defineModule({
  name: 'ansible.builtin.script',
  summary: "Run one of the project's scripts.",
  freeForm: 'cmd',
  params: {
    cmd: str("The script's name in the project, and its arguments.", { required: true }),
    executable: str('The program that runs it, in place of the one on its first line.'),
    ...guardParams,
    decrypt,
  },

  async *converge(args, host, task) {
    const guard = settledBy(host, args);
    if (guard) {
      const state = guard === 'creates' ? 'exists' : 'does not exist';
      return { skipped: true, msg: `${args[guard]} ${state}, matching ${guard} option` };
    }
    if (args.chdir && !args.chdir.startsWith('/')) fail(`chdir must be an absolute path, and ${args.chdir} is not`);
    const [name = '', ...words] = split(args.cmd);
    const source = await projectFile(host, task, name, args.decrypt);
    const content = host.read(source) ?? fail(`${source} does not exist`);
    const copy = host.stage(content, basename(source));
    // Naming the interpreter lets a script run where the scratch folder is mounted noexec.
    const [, interpreter, option] = /^#![ \t]*(\S+)[ \t]*([^\r\n]*)/.exec(content.toString('utf8', 0, 256)) ?? [];
    const runner =
      args.executable ?? [interpreter, option?.trim()].flatMap((word) => (word ? [quote(word)] : [])).join(' ');
    const line = [runner, quote(copy), ...words.map(quote)].join(' ');
    const { command } = yield { kind: 'run', argv: ['/bin/sh', '-c', line], cwd: args.chdir };
    if (command) return outcomeOf(command);
    return args.creates || args.removes
      ? {}
      : { changed: false, skipped: true, msg: 'A script is not run in check mode.' };
  },
});

import { basename } from 'node:path';
import { parseJson, toJson } from '#shared/python/json.ts';
import { str } from '#shared/python/repr.ts';
import { quote, split } from '#shared/python/shlex.ts';
import { dict } from '#shared/values/plain.ts';
import { type Dict, isDict } from '#shared/values/value.ts';
import type { CommandResult } from '../host/host.ts';
import type { LocalHost } from '../host/local-host.ts';
import type { Invocation } from '../module/invocation.ts';
import { fail } from '../module/module.ts';
import { INLINE_MARK, type Protocol } from './locate.ts';

/** What `ansible_NAME_interpreter` says, unless it leaves the choice open. */
export async function chosenInterpreter(name: string, { task }: Invocation): Promise<string[] | undefined> {
  const chosen = await task.variable(`ansible_${name}_interpreter`);
  return typeof chosen === 'string' && !chosen.startsWith('auto') ? split(chosen) : undefined;
}

async function interpreterOf(script: string, invocation: Invocation, host: LocalHost): Promise<string[]> {
  const [program, ...options] = /^#!(.*)/.exec(script)?.[1]?.trim().split(/\s+/) ?? [];
  if (!program) return fail(`module (${invocation.module}) is missing interpreter line`);
  const name = basename(program).replace(/^python[\d.]*$/, 'python');
  const own = name === 'python' && !host.exists(program) ? 'python3' : program;
  return [...((await chosenInterpreter(name, invocation)) ?? [own]), ...options];
}

/** The task's arguments, and those that Ansible adds for every module. */
export function argumentsOf({ module, args, check, diff, secret = false }: Invocation, host: LocalHost): Dict {
  const internal = {
    _ansible_check_mode: check,
    _ansible_diff: diff,
    _ansible_no_log: secret,
    _ansible_debug: false,
    _ansible_verbosity: 0,
    _ansible_module_name: module,
    _ansible_shell_executable: '/bin/sh',
    _ansible_tmpdir: `${host.scratch()}/`,
  };
  return new Map([...args, ...dict(internal)]);
}

/** A module may print other lines before and after its JSON. */
export function resultIn({ rc, stdout, stderr }: CommandResult): Dict {
  const start = stdout.search(/^[ \t]*\{/m);
  const last = [...stdout.matchAll(/\}[ \t\r]*$/gm)].at(-1)?.index ?? -1;
  let reason = 'it printed no JSON object';
  try {
    const result = start !== -1 && last > start ? parseJson(stdout.slice(start, last + 1)) : undefined;
    if (isDict(result)) return result;
  } catch (error) {
    reason = (error as Error).message;
  }
  return fail(`MODULE FAILURE: ${reason}`, { rc, module_stdout: stdout, module_stderr: stderr });
}

/** Runs a module that needs nothing of Ansible's. Its arguments reach it in a private file, never on its command line. */
export async function runStandalone(
  file: string,
  protocol: Protocol,
  invocation: Invocation,
  host: LocalHost,
): Promise<Dict> {
  const { module, check } = invocation;
  const content = host.read(file) ?? fail(`${file} is gone`);
  if (check && !content.includes('_ansible_check_mode')) {
    return dict({ skipped: true, msg: `${module} does not read _ansible_check_mode, so check mode does not run it` });
  }
  const args = argumentsOf(invocation, host);
  const pairs = (): string => [...args].map(([key, value]) => `${str(key)}=${quote(str(value))} `).join('');
  const inline = protocol === 'json-inline';
  const program = host.stage(inline ? content.toString().replaceAll(INLINE_MARK, () => toJson(args)) : content, file);
  const argv = [
    ...(protocol === 'binary' ? [] : await interpreterOf(content.toString(), invocation, host)),
    program,
    ...(inline ? [] : [host.stage(protocol === 'key-values' ? pairs() : toJson(args), 'args')]),
  ];
  return resultIn(await host.query({ argv }, { opaque: true }));
}

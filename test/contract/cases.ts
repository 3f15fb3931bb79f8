import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseDocument, visit } from 'yaml';
import { ROOT } from '../support/towline.ts';

const CASES = join(ROOT, 'test/contract/cases');

/** The folders of cases/. Each is run in one host. */
export const GROUPS = readdirSync(CASES).sort();

export function settingsOf(group) {
  const path = join(CASES, group, 'host.yml');
  return { packages: [], stock: [], setup: '', ...(existsSync(path) && parse(readFileSync(path, 'utf8'))) };
}

function loadSuite(group, file) {
  const module = file.replace(/\.yml$/, '');
  const text = readFileSync(join(CASES, group, file), 'utf8');
  const { cases, ...shared } = parse(text, { merge: true });
  // Read as plain text, `0644` and `yes` reach the playbook as they were written.
  const written = parseDocument(text, { schema: 'failsafe' });
  // A case may run without the one that holds its anchors.
  visit(written, { Alias: (_key, alias) => alias.resolve(written).clone() });
  visit(written, { Value: (_key, node) => void delete node.anchor });
  const recording = join(CASES, group, `${module}.json`);
  const recorded = existsSync(recording) ? JSON.parse(readFileSync(recording, 'utf8')) : {};
  const names = cases.map(({ name }) => name);
  if (new Set(names).size < names.length) throw new Error(`${group}/${file} has two cases of one name`);
  return {
    module,
    recording,
    cases: cases.map((own, index) => {
      const node = (key) => written.getIn(['cases', index, key], true);
      const { given = '', probe = '', watch = [], project = {}, contents = true, ...rest } = { ...shared, ...own };
      const inputs = { given, probe, watch, project, contents };
      const digest = createHash('sha256')
        .update(JSON.stringify([inputs, own.args, own.task]))
        .digest('hex')
        .slice(0, 12);
      const expect = recorded[own.name]?.digest === digest ? recorded[own.name] : undefined;
      const ignore = [...(shared.ignore ?? []), ...(own.ignore ?? [])];
      return { ...rest, ...inputs, module, ignore, args: node('args'), task: node('task'), digest, expect };
    }),
  };
}

/** A group's files. A case has no `expect` if it was never recorded, or has changed since. */
export function suitesOf(group) {
  return readdirSync(join(CASES, group))
    .filter((file) => file.endsWith('.yml') && file !== 'host.yml')
    .sort()
    .map((file) => loadSuite(group, file));
}

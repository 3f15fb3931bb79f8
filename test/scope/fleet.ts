import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { resolveTask } from '#agent/actions/catalogue.ts';
import { runPlaybooks } from '#agent/executor/run.ts';
import { openShare } from '#agent/pull/share.ts';
import { checkProject } from '#server/scope/check.ts';
import { Shares } from '#server/scope/scope.ts';
import { str } from '#shared/python/repr.ts';
import { dict, fromPlain } from '#shared/values/plain.ts';
import { DEFAULT_OPTIONS } from '#shared/variables/scopes.ts';
import { hashOf } from '#shared/wire/content.ts';
import { withRevision } from '../../cli/operator/project.ts';
import { scratch } from '../support/towline.ts';
import { PASSWORD, vaulted } from '../support/vault.ts';

export const failure = (text, how = 'failed') => expect.stringMatching(new RegExp(`^(${how}): .*${text}`, 's'));

/** A `!vault` value, on one line so that it fits anywhere. */
export const inline = (text) => `!vault ${JSON.stringify(vaulted(text))}`;

/** A play with no facts gathered. Each task is a line of YAML. */
export const play = (hosts, ...tasks) =>
  `- hosts: ${hosts}\n  gather_facts: false\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;

export const say = (expression, more = '') => `{debug: {msg: "{{ ${expression} }}"}, ${more}}`;

/** A project as the server would share it out, with the facts and exports that hosts have reported. */
export async function fleet(files, { facts = {}, exports = {}, flags = {} } = {}) {
  const folder = scratch(files);
  const vaultPasswordFile = [join(scratch({ password: PASSWORD }), 'password')];
  const revision = await withRevision(
    folder,
    { ...flags, vaultPasswordFile },
    () => {},
    (opened) => opened,
  );
  const blobs = new Map(
    revision.snapshot.files.map(({ hash, path }) => [hash, () => readFileSync(join(folder, path))]),
  );
  const passwords = new Map();
  const setting = {
    revision,
    resolveModule: resolveTask,
    reports: {
      reported: () => new Set(Object.keys(facts)),
      factNames: () => [...new Set(Object.values(facts).flatMap(Object.keys))],
      fact: (name) =>
        new Map(Object.entries(facts).flatMap(([host, own]) => (name in own ? [[host, fromPlain(own[name])]] : []))),
      exports: () => new Map(Object.entries(exports).map(([host, values]) => [host, dict(values)])),
    },
    store: (bytes) => blobs.set(hashOf(bytes), () => bytes) && hashOf(bytes),
    passwordFile: (path, update) => passwords.set(path, update(passwords.get(path))).get(path),
    warn() {},
  };
  const opened: Shares[] = [];
  const shares = () => (opened[0] ??= new Shares(setting));
  function sent(host, only?) {
    const { content } = shares().of(host, only);
    return [JSON.stringify(content), ...content.tree.files.map(({ hash }) => blobs.get(hash)())].join(' ');
  }
  return {
    get shares() {
      return shares();
    },
    passwords,
    check: () =>
      checkProject(setting).map(
        ({ level, at, message }) => `${level} ${at?.file.replace(`${revision.root}/`, '')}:${at?.line} ${message}`,
      ),

    sent,

    /** The words that start with MARK in all the bytes that a host is sent. */
    marks: (host, only?) => [...new Set(sent(host, only).match(/MARK\w+/g))].sort(),

    /** Runs a host's share, and gives each debug message, each failure's text, and 'skipped' for each skipped task. */
    async run(host, errorKey = 'error') {
      const content = JSON.parse(JSON.stringify(shares().of(host).content));
      const root = join(scratch(), 'agent/project');
      for (const path of ['.', ...content.tree.folders]) mkdirSync(join(root, path), { recursive: true });
      for (const { path, hash, mode } of content.tree.files) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), blobs.get(hash)(), { mode });
      }
      const said = [];
      const listener = ({ type, status, result, looped, task, [errorKey]: error }) => {
        if (type !== 'item' && (type !== 'result' || looped)) return;
        if (status === 'failed') said.push(`failed: ${error}`);
        else if (status === 'skipped') said.push('skipped');
        else if (task.action === 'debug') said.push(str(result.get('msg')));
      };
      const request = {
        ...openShare(content, root, host),
        root,
        options: DEFAULT_OPTIONS,
        environment: { PATH: process.env.PATH },
        listener,
      };
      await runPlaybooks(request, content.run.playbooks).catch((error) => said.push(`stopped: ${error.message}`));
      return said;
    },
  };
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, writeFiles } from '../support/towline.ts';

const FOLDER = join(ROOT, 'test/playbooks/cases');

/** Words such as `defaults.forks=1` at the start of a run's line are its ansible.cfg. */
function readRun(line) {
  const words = line.split(' ');
  const settings = words.splice(
    0,
    words.findIndex((word) => !/^\w+\.\w+=/.test(word)),
  );
  const config = settings.map((word) => word.replace(/^(\w+)\./, '[$1]\n')).join('\n');
  return { config, args: ['-f', '1', ...(config.includes('transport=') ? [] : ['-c', 'local']), ...words] };
}

/** Gives the environment that the run needs. */
export function prepareRun({ config }, folder) {
  if (!config) return {};
  writeFiles(folder, { 'run.cfg': config });
  return { ANSIBLE_CONFIG: 'run.cfg' };
}

/** A case is one text file. Each `$ ARGUMENTS` line at its top is a run, and each `-- PATH --` line starts a file. */
export function readCases() {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith('.txt'))
    .map((file) => {
      const [head, ...parts] = readFileSync(join(FOLDER, file), 'utf8').split(/^-- (.+) --\n/m);
      const files = Object.fromEntries(parts.flatMap((path, i) => (i % 2 ? [] : [[path, parts[i + 1]]])));
      const runs = [...head.matchAll(/^\$ (.*)$/gm)].map(([, line]) => readRun(line));
      return { name: file.replace('.txt', ''), files, runs, recording: join(FOLDER, file.replace('.txt', '.ansible')) };
    });
}

/** The lines of a run that both programs must print alike. Errors are worded differently, so only their status counts. */
export function transcript({ code, stdout }, folder) {
  const lines = stdout
    .replaceAll(folder, '.')
    .replace(/^((?:fatal|failed): .*?)(?: =>|:) \{(?:\n(?: .*\n)*\}|.*)$/gm, '$1')
    .replace(/ => \{\n((?: .*\n)*)\}/g, (_, body) => ` => ${JSON.stringify(JSON.parse(`{${body}}`))}`)
    .replace(/Result was: .*/g, '')
    .split('\n')
    .filter((line) => /^(PLAY|TASK|RUNNING|FAILED|CUSTOM|\w+: |\.\.\.|\S+ +: ok=|\t|.*TAGS)/.test(line))
    .filter((line) => !/^(Origin|Pausing)/.test(line))
    .map((line) => line.replace(/[ *]+$/, '').replace(/ +/g, ' '));
  return `${lines.join('\n')}\nexit ${code}\n`;
}

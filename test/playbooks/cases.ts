import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/towline.ts';

const FOLDER = join(ROOT, 'test/playbooks/cases');

/** A case is one text file. Each `$ ARGUMENTS` line at its top is a run, and each `-- PATH --` line starts a file. */
export function readCases() {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith('.txt'))
    .map((file) => {
      const [head, ...parts] = readFileSync(join(FOLDER, file), 'utf8').split(/^-- (.+) --\n/m);
      const files = Object.fromEntries(parts.flatMap((path, i) => (i % 2 ? [] : [[path, parts[i + 1]]])));
      const runs = [...head.matchAll(/^\$ (.*)$/gm)].map(([, line]) => ['-c', 'local', '-f', '1', ...line.split(' ')]);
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

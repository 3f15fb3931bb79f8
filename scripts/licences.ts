import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function notice(folder: string): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice|copyright)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  // Some packages keep their licence at the end of their README.
  const readme = readdirSync(folder).find((file) => /^readme/i.test(file));
  const section = readme && /^#+ *licen[cs]e\b[\s\S]*/im.exec(readFileSync(join(folder, readme), 'utf8'))?.[0].trim();
  const by = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version}${license ? ` (${license})` : ''}${by}`, ...(texts.length > 0 ? texts : [section ?? ''])]
    .join('\n\n')
    .trim();
}

/** The licences of the packages that these files belong to. */
export function licencesOf(files: readonly string[]): string {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = new Set([...folders].map(notice).sort());
  return `${['Towline includes these libraries.', ...notices].join(`\n\n${'='.repeat(80)}\n`)}\n`;
}

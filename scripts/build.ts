import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { completions } from './completions.ts';
import { licencesOf } from './licences.ts';

/** Large libraries that few runs need. Each gets a file of its own, read only when its importer is. */
const SEPARATE = [
  'undici',
  'iconv-lite',
  'pg',
  'mysql2',
  'yaml',
  'yazl',
  'yauzl',
  'tar-stream',
  'mrmime',
  'bcryptjs',
  '@jmespath-community/jmespath',
  'csv-parse/sync',
  '@renovatebot/pep440',
];

const HTMX = 'node_modules/htmx.org/dist/htmx.min.js';

/** Node's modules that take milliseconds to load. An import of one loads it when a member is first used. */
const DEFERRED = ['child_process', 'crypto', 'net', 'timers/promises', 'tty', 'v8', 'zlib'];

function libraryFile(name: string): string {
  return `library-${name.replace(/^@/, '').replace('/', '-')}`;
}

const common: BuildOptions = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node26',
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  write: false,
  logLevel: 'warning',
  minifyWhitespace: true,
  lineLimit: 400,
  legalComments: 'none',
  supported: { 'dynamic-import': false },
  external: ['pg-native'],
  define: { 'import.meta.url': 'bundleUrl', 'import.meta.dirname': '__dirname' },
  banner: { js: '"use strict";const bundleUrl=require("node:url").pathToFileURL(__filename).href;' },
};

const generated: Plugin = {
  name: 'generated',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(command|library):/ }, ({ path }) => ({ path, namespace: 'entry' }));
    onLoad({ filter: /./, namespace: 'entry' }, ({ path }) => {
      const [kind, name] = path.split(':');
      const command = `import c from './cli/commands/${name}.ts'; import { execute } from './cli/execute.ts'; execute(c);`;
      return { resolveDir: '.', contents: kind === 'command' ? command : `module.exports = require('${name}');` };
    });
    onResolve({ filter: new RegExp(`^(${SEPARATE.join('|')})$`) }, ({ path, namespace }) =>
      namespace === 'entry' ? undefined : { path: `./${libraryFile(path)}.cjs`, external: true },
    );
  },
};

const deferred: Plugin = {
  name: 'deferred',
  setup({ onResolve, onLoad }) {
    const filter = new RegExp(`^node:(${DEFERRED.join('|')}|process)$`);
    // Other libraries may list or extend a module's members, which a stand-in does not have.
    onResolve({ filter }, ({ path, importer, namespace }) =>
      namespace === 'deferred' || /node_modules\/(?!commander\/)/.test(importer)
        ? undefined
        : { path, namespace: 'deferred' },
    );
    onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => {
      const standIn = `Object.create(new Proxy({}, { get: (_, name) => name === '__esModule' ? undefined : require('${path}')[name] }))`;
      // To require node:process reads each of its getters, and so opens the three standard streams.
      return { contents: `module.exports = ${path === 'node:process' ? 'process' : standIn};` };
    });
  },
};

function sources(folder: string, suffix: string): [name: string, path: string][] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(suffix))
    .map((file) => [basename(file, suffix), join(folder, file)]);
}

const processes = ['agent', 'server', 'cli'].flatMap((folder) => sources(folder, '.process.ts'));
const completing = completions();
const { outputFiles = [], metafile } = await build({
  ...common,
  metafile: true,
  plugins: [generated, deferred],
  entryPoints: [
    { out: 'towline', in: 'cli/launcher.ts' },
    ...sources('cli/commands', '.ts').map(([name]) => ({ out: `command-${name}`, in: `command:${name}` })),
    ...processes.map(([name, path]) => ({ out: `process-${name}`, in: path })),
    ...SEPARATE.map((name) => ({ out: libraryFile(name), in: `library:${name}` })),
  ],
});

/** esbuild escapes all but regular expressions, where the same escapes hold. */
function toAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

rmSync('dist.new', { recursive: true, force: true });
mkdirSync('dist.new');
for (const { path, text } of outputFiles) {
  const launcher = basename(path) === 'towline.cjs';
  // The launcher calls each other bundle. To wrap one at its start would copy a megabyte.
  const code = toAscii(
    launcher
      ? `#!/usr/bin/env node\n${text}`
      : `(function (exports, require, module, __filename, __dirname) {${text}})\n`,
  );
  const stamp = createHash('sha256').update(code).digest('hex');
  writeFileSync(join('dist.new', basename(path)), `${code}// ${stamp}`, { mode: launcher ? 0o755 : 0o644 });
}
for (const folder of ['templates', 'assets']) {
  cpSync(join('server/dashboard', folder), join('dist.new/dashboard', folder), { recursive: true });
}
cpSync(HTMX, 'dist.new/dashboard/assets/htmx.js');
writeFileSync('dist.new/LICENCES.txt', licencesOf([...Object.keys(metafile.inputs), HTMX]));
mkdirSync('dist.new/completions');
for (const [shell, script] of Object.entries(await completing)) writeFileSync(`dist.new/completions/${shell}`, script);
rmSync('dist', { recursive: true, force: true });
renameSync('dist.new', 'dist');

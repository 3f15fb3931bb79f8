import { positionOf } from '#shared/source/position.ts';
import { Templar } from '#shared/templating/templar.ts';

/** A Templar over variables (a Map of raw values) and files in the folder /project. */
export function templarFor(variables = new Map(), files = {}, config = {}) {
  const text = (path) => files[path.replace('/project/', '')];
  const project = {
    files: {
      kind: (path) => (text(path) === undefined ? undefined : 'file'),
      read: (path) => Buffer.from(text(path)),
      info: () => ({ mtime: 0 }),
    },
    isEncrypted: () => false,
    readFile: (path) => ({ content: project.files.read(path), encrypted: false }),
    readText: text,
  };
  const [warnings, secrets] = [[], []];
  const setting = {
    project,
    searchPath: ['/project'],
    config: (name) => config[name],
    onSecret: (value) => secrets.push(value),
    warn: (message) => warnings.push(message),
  };
  const scope = {
    get: (name) => variables.get(name),
    names: () => variables.keys(),
    origin: (name) => positionOf(variables, name),
  };
  return Object.assign(new Templar(scope, setting), { warnings, secrets });
}

export function render(template, variables = new Map(), files = {}) {
  return templarFor(variables, { ...files, 'main.j2': template }).renderFile('/project/main.j2');
}

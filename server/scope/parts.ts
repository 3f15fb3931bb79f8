import { basename } from 'node:path';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { isInside, portableInput, portablePath } from '#shared/scope/paths.ts';
import { placeName } from '#shared/scope/placement.ts';
import { blankOtherPlays } from '#shared/scope/plays.ts';
import type { Grant } from '#shared/settings/schema.ts';
import { TowlineError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import { VaultValue } from '#shared/vault/vault.ts';
import { type Catalogue, type Secrets, type Tree, type TreeFile, vaultDigest } from '#shared/wire/content.ts';
import { SecretMarks } from './marks.ts';
import { type FileNeed, type Need, ofKind } from './needs.ts';
import type { Survey } from './survey.ts';

const HEADER = Buffer.from('$ANSIBLE_VAULT;1.1;AES256\n');
/** Where declared inputs lie in a host's tree. */
const INPUTS = '.towline-inputs';
const STRENGTH: readonly FileNeed['vault'][] = ['nothing', 'header', 'sealed', 'variables', 'content'];
/** What a role holds for its developers. */
const NOT_FOR_HOSTS = /^(molecule|tests?|\.[^/]*)\//;

interface Packing {
  readonly survey: Survey;
  readonly needs: readonly Need[];
  /** As `Tree.plays`. */
  readonly plays: readonly string[];
  readonly grants: readonly Grant[];
  /** The only secrets that may be sent, if there is such a limit. */
  readonly only: ReadonlySet<string> | undefined;
  /** Whether a file is one that `lookup('password')` keeps. */
  isPasswordFile(path: string): boolean;
  passwordFile(path: string, update: (stored: string | undefined) => string): string;
}

/** The files and secrets for one set of needs. */
export class Parts {
  readonly marks: SecretMarks;
  /** Each secret's name and each file's path, with the `FILE:LINE` that pulled it in. */
  readonly secretUses: Map<string, string> = new Map();
  readonly fileUses: Map<string, string> = new Map();
  readonly secrets: { readonly [Kind in keyof Secrets]: Record<string, Secrets[Kind][string]> } = {
    inline: {},
    variableFiles: {},
    passwords: {},
    env: {},
    files: {},
  };
  private readonly files = new Map<string, TreeFile>();
  private readonly roles: readonly string[];

  constructor(private readonly packing: Packing) {
    const { survey, needs } = packing;
    this.marks = new SecretMarks(
      survey,
      ofKind(needs, 'secret').filter(({ name, at }) => this.admits(name, at)),
    );
    this.roles = [...new Set(ofKind(needs, 'role').map(({ path }) => path))].sort();
    for (const each of this.wantedFiles()) this.addFile(each);
    for (const { secret } of ofKind(needs, 'secret')) {
      if (secret instanceof VaultValue && this.marks.has(secret) && this.files.has(survey.nameOf(secret.at.file))) {
        this.secrets.inline[vaultDigest(secret.vaultText)] = String(secret.open());
      }
    }
    this.addInputs();
  }

  /** Notes a secret, and tells whether it may be sent. */
  admits(name: string, at: Position | undefined): boolean {
    if (!this.secretUses.has(name)) this.secretUses.set(name, placeName(at, this.packing.survey.root));
    return this.packing.only?.has(name) ?? true;
  }

  tree(): Tree {
    const { survey, plays } = this.packing;
    const empty = survey.revision.snapshot.folders.filter((folder) => this.isKnown(`${survey.root}/${folder}`));
    const folders = [
      ...new Set([...[...this.roles, ...survey.folders].map((path) => survey.nameOf(path)), ...empty]),
    ].filter(Boolean);
    return { files: [...this.files.values()].sort((a, b) => (a.path < b.path ? -1 : 1)), folders, plays };
  }

  catalogue(): Catalogue {
    const { survey, isPasswordFile } = this.packing;
    return survey.remember(survey, `catalogue ${this.roles}`, () => ({
      files: survey.files
        .filesUnder(survey.root)
        .filter((path) => this.isKnown(path) && !isPasswordFile(path))
        .map((path) => survey.nameOf(path)),
    }));
  }

  /** Other hosts' roles are left out, so that a change in them is no change for this host. */
  private isKnown(path: string): boolean {
    return (
      !this.packing.survey.libraries.some((folder) => isInside(folder, path)) ||
      this.roles.some((role) => isInside(role, path))
    );
  }

  private wantedFiles(): Iterable<Omit<FileNeed, 'kind'>> {
    const { survey, needs, grants } = this.packing;
    const wanted = new Map<string, Omit<FileNeed, 'kind'>>();
    const want = (each: Omit<FileNeed, 'kind'>): void => {
      const known = wanted.get(each.path);
      const ways = [known?.vault, each.vault];
      if (
        ways.includes('sealed') &&
        (ways.includes('content') || ways.includes('variables')) &&
        survey.isEncrypted(each.path)
      ) {
        const message = `a host cannot have ${survey.nameOf(each.path)} both opened and encrypted`;
        throw new TowlineError(message, { at: each.at, hint: 'Give one of the two uses its own copy of the file.' });
      }
      if (!known || STRENGTH.indexOf(each.vault) > STRENGTH.indexOf(known.vault)) wanted.set(each.path, each);
    };
    for (const each of ofKind(needs, 'file')) want(each);
    for (const { path: role, at } of ofKind(needs, 'role')) {
      // A role that holds the playbook, as one under test does, is no folder to send whole.
      const whole = survey.folders.some((folder) => isInside(role, folder))
        ? ['files', 'templates', 'tasks', 'handlers', 'vars', 'defaults', 'meta'].map((part) => `${role}/${part}`)
        : [role];
      const paths = survey.remember(survey, `role ${role}`, () =>
        whole
          .flatMap((folder) => survey.files.filesUnder(folder))
          .filter((path) => !NOT_FOR_HOSTS.test(path.slice(role.length + 1))),
      );
      for (const path of paths) want({ path, vault: 'nothing', at });
    }
    for (const glob of grants.flatMap(({ files }) => files)) {
      const fits = (path: string): boolean =>
        [glob, `${glob.replace(/\/$/, '')}/*`].some((form) => fnmatch(survey.nameOf(path), form));
      for (const path of survey.remember(survey, `grant ${glob}`, () =>
        survey.files.filesUnder(survey.root).filter(fits),
      )) {
        want({ path, vault: 'content', at: survey.revision.settings.at('grants') });
      }
    }
    return wanted.values();
  }

  private stored(path: string, key: string, bytes: () => Buffer): TreeFile {
    const { survey } = this.packing;
    return survey.remember(survey, `${key} ${path}`, () => {
      const content = bytes();
      const mode = survey.revision.entries.get(`${survey.root}/${path}`)?.mode ?? 0o600;
      return {
        path,
        hash: survey.setting.store(content),
        size: content.length,
        mode,
        ...(key.startsWith('opened') && { secret: true }),
      };
    });
  }

  /** A playbook that has other hosts' plays too. */
  private playbook(path: string, entry: TreeFile, at: Position | undefined): TreeFile | undefined {
    const { survey, plays } = this.packing;
    const own = plays.filter((key) => key.startsWith(`${entry.path}:`));
    const text = survey.remember(entry, String(own), () =>
      blankOtherPlays(survey.revision.project, path, survey.root, new Set(own)),
    );
    const closed = survey.isEncrypted(path);
    if (text === undefined && closed) {
      const hint = "Give each group's plays a file of their own, or write them as a block list with no anchors.";
      throw new TowlineError("this encrypted playbook cannot be parted into each host's plays", {
        at: { file: path, line: 1, column: 1 },
        hint,
      });
    }
    if (text === undefined) return entry;
    const secret = closed && own.length > 0;
    if (secret && !this.admits(entry.path, at)) return undefined;
    return this.stored(entry.path, `${secret ? 'opened' : 'plain'} ${own}`, () => Buffer.from(text));
  }

  /** Whether a file of variables has a connection password, or a `!vault` value that the host does not reach. */
  private withholdsPart(path: string, vault: FileNeed['vault']): boolean {
    const { survey } = this.packing;
    const { project } = survey.revision;
    if (vault === 'variables') return this.marks.withholdsPart(project.readVariables(path));
    const holdsVault = (): boolean => project.files.read(path).includes('$ANSIBLE_VAULT;');
    const ofVariables = this.roles.some((role) => isInside(`${role}/vars`, path) || isInside(`${role}/defaults`, path));
    return vault === 'nothing' && ofVariables && survey.remember(survey, `inline ${path}`, holdsVault);
  }

  private addFile({ path, vault, at }: Omit<FileNeed, 'kind'>): void {
    const { survey, isPasswordFile } = this.packing;
    const { project, entries } = survey.revision;
    const name = survey.nameOf(path);
    const entry = entries.get(path);
    if (!entry || (isPasswordFile(path) && vault !== 'header')) return;
    const sendable = survey.mayName(path) && !isPasswordFile(path);
    const isWhole = vault === 'sealed' || !(survey.isEncrypted(path) || this.withholdsPart(path, vault));
    let file: TreeFile | undefined;
    if (survey.plays.some(({ play, key }) => play.at?.file === path && !this.packing.plays.includes(key)))
      file = this.playbook(path, entry, at);
    else if (sendable && isWhole) file = entry;
    else if (vault === 'content')
      file = this.admits(name, at) ? this.stored(name, 'opened', () => project.readFile(path).content) : undefined;
    else if (vault !== 'nothing') file = this.stored(name, 'header', () => HEADER);
    if (vault === 'variables' && file !== entry)
      this.secrets.variableFiles[name] = this.marks.encode(project.readVariables(path));
    if (!file) return;
    this.files.set(name, file);
    this.fileUses.set(name, placeName(at, survey.root));
  }

  private addInputs(): void {
    const { survey, needs, passwordFile } = this.packing;
    const {
      root,
      revision: { snapshot },
    } = survey;
    for (const { source, name, at } of ofKind(needs, 'input')) {
      if (!this.admits(source === 'env' ? `$${name}` : name, at)) continue;
      if (source === 'env') this.secrets.env[name] = snapshot.env[name] ?? null;
      else {
        const path = `${INPUTS}/${Object.keys(snapshot.outsideFiles).indexOf(name)}/${basename(name)}`;
        this.files.set(
          path,
          this.stored(path, 'opened', () => Buffer.from(snapshot.outsideFiles[name] ?? '', 'base64')),
        );
        this.secrets.files[portableInput(name, root)] = path;
      }
    }
    for (const { path, update, at } of ofKind(needs, 'password')) {
      const name = portablePath(path, root);
      if (this.admits(name, at)) this.secrets.passwords[name] = passwordFile(path, update);
    }
  }
}

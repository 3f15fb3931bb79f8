import { basename } from 'node:path';
import { isInside, portableInput, portablePath } from '#shared/scope/paths.ts';
import { placeName } from '#shared/scope/placement.ts';
import { blankOtherPlays } from '#shared/scope/plays.ts';
import type { Grant } from '#shared/settings/schema.ts';
import { TowlineError } from '#shared/source/error.ts';
import { VaultValue } from '#shared/vault/vault.ts';
import { type Catalogue, type Secrets, type Tree, type TreeFile, vaultDigest } from '#shared/wire/content.ts';
import { hollowTasks } from './hollow.ts';
import { SecretMarks } from './marks.ts';
import { type FileNeed, type Need, ofKind, type Pulled } from './needs.ts';
import { namesConnectionSecret, scrubbed, scrubbedVault } from './scrubbing.ts';
import { type Survey, VAULT_MARK } from './survey.ts';

const HEADER = Buffer.from('$ANSIBLE_VAULT;1.1;AES256\n');
/** Where declared inputs lie in a host's tree. */
const INPUTS = '.towline-inputs';
const STRENGTH: readonly FileNeed['vault'][] = ['nothing', 'header', 'sealed', 'variables', 'tasks', 'content'];
/** What a role holds for its developers. */
const NOT_FOR_HOSTS = /^(molecule|tests?|\.[^/]*)\//;

/** The folders of a role that hold YAML for the loader. */
const LOADED = ['tasks', 'handlers', 'vars', 'defaults', 'meta'];

type Wanted = Omit<FileNeed, 'kind'>;

/** The `FILE:LINE` that pulled a thing in, and the guess that led there. */
export function reasonOf({ at, guess }: Pulled, root: string): string {
  const [place, guessed] = [placeName(at, root), placeName(guess?.at, root)];
  if (!guess) return place;
  return `${place}, since only the host knows the ${guess.of} ${guessed === place ? 'there' : `at ${guessed}`}`;
}

interface Packing {
  readonly survey: Survey;
  /** Of several for one thing, the first is given as the reason. */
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
  private readonly packing: Packing;
  readonly marks: SecretMarks;
  /** Each secret's name and each file's path, with the reason for it. */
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
  /** The files that are sent as `scrubbed` leaves them. */
  private readonly scrubbed = new Set<string>();
  private readonly roles: readonly string[];

  constructor(packing: Packing) {
    this.packing = packing;
    const { survey, needs } = packing;
    this.marks = new SecretMarks(
      survey,
      ofKind(needs, 'secret').filter((each) => this.admits(each.name, each)),
    );
    this.roles = [...new Set(ofKind(needs, 'role').map(({ path }) => path))].sort();
    for (const each of this.wantedFiles()) this.addFile(each);
    for (const { secret } of ofKind(needs, 'secret')) {
      if (secret instanceof VaultValue && this.marks.has(secret) && this.files.has(survey.nameOf(secret.at.file))) {
        const sent = this.scrubbed.has(secret.at.file) ? scrubbedVault(secret.vaultText) : secret.vaultText;
        this.secrets.inline[vaultDigest(sent)] = String(secret.open());
      }
    }
    this.addInputs();
  }

  /** Notes a secret, and tells whether it may be sent. */
  private admits(name: string, why: Pulled): boolean {
    if (!this.secretUses.has(name)) this.secretUses.set(name, reasonOf(why, this.packing.survey.root));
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

  private wantedFiles(): Iterable<Wanted> {
    const { survey, needs, grants } = this.packing;
    const wanted = new Map<string, Wanted>();
    const want = (each: Wanted): void => {
      const known = wanted.get(each.path);
      const ways = [known?.vault, each.vault];
      if (
        ways.includes('sealed') &&
        ways.some((way) => way === 'content' || way === 'tasks' || way === 'variables') &&
        survey.isEncrypted(each.path)
      ) {
        const message = `a host cannot have ${survey.nameOf(each.path)} both opened and encrypted`;
        throw new TowlineError(message, { at: each.at, hint: 'Give one of the two uses its own copy of the file.' });
      }
      if (!known || STRENGTH.indexOf(each.vault) > STRENGTH.indexOf(known.vault)) wanted.set(each.path, each);
    };
    for (const each of ofKind(needs, 'file')) want(each);
    for (const { path: role, at, guess } of ofKind(needs, 'role')) {
      // A role that holds the playbook, as one under test does, is no folder to send whole.
      const whole = survey.folders.some((folder) => isInside(role, folder))
        ? ['files', 'templates', ...LOADED].map((part) => `${role}/${part}`)
        : [role];
      const paths = survey.remember(survey, `role ${role}`, () =>
        whole
          .flatMap((folder) => survey.files.filesUnder(folder))
          .filter((path) => !NOT_FOR_HOSTS.test(path.slice(role.length + 1))),
      );
      for (const path of paths) want({ path, vault: 'nothing', at, guess });
    }
    for (const path of survey.filesGranted(grants))
      want({ path, vault: 'content', at: survey.revision.settings.at('grants') });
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

  private namesSecrets(path: string): boolean {
    const { survey } = this.packing;
    return survey.remember(survey, `secrets ${path}`, () => {
      const text = survey.revision.project.files.read(path).toString();
      return text.includes(VAULT_MARK) || namesConnectionSecret(text);
    });
  }

  private skipsAll(path: string): boolean {
    const notes = ofKind(this.packing.needs, 'tasks').filter((each) => each.path === path);
    return notes.length > 0 && notes.every(({ skipped }) => skipped);
  }

  /** A file of plays or tasks, without other hosts' plays, ciphertext and connection passwords. */
  private tasks(wanted: Wanted, entry: TreeFile, isShared: boolean): TreeFile | undefined {
    const { survey, plays } = this.packing;
    const { project } = survey.revision;
    const { path } = wanted;
    const own = plays.filter((key) => key.startsWith(`${entry.path}:`));
    const { text, mixed } = survey.remember(entry, String(own), () =>
      isShared
        ? blankOtherPlays(project, path, survey.root, new Set(own))
        : { text: project.readText(path), mixed: false },
    );
    const closed = survey.isEncrypted(path);
    const hollow =
      closed && this.skipsAll(path) && survey.remember(entry, 'hollow', () => hollowTasks(project.readYaml(path)));
    if (hollow) return this.stored(entry.path, 'opened hollow', () => Buffer.from(hollow));
    if (mixed && closed) {
      const hint = "Give each group's plays a file of their own, or write them as a block list with no anchors.";
      throw new TowlineError("this encrypted playbook cannot be parted into each host's plays", {
        at: { file: path, line: 1, column: 1 },
        hint,
      });
    }
    const secret = closed && (own.length > 0 || !isShared);
    if (secret && !this.admits(entry.path, wanted)) return undefined;
    const scrubs = this.namesSecrets(path);
    if (scrubs) this.scrubbed.add(path);
    return this.stored(entry.path, `${secret ? 'opened' : 'plain'} tasks ${own}`, () =>
      Buffer.from(scrubs ? scrubbed(text) : text),
    );
  }

  /** Whether a file can go just as it was published. */
  private goesWhole({ path, vault }: Wanted): boolean {
    if (vault === 'sealed') return true;
    const inRole = (role: string): boolean => LOADED.some((part) => isInside(`${role}/${part}`, path));
    const isLoaded = vault === 'variables' || vault === 'tasks' || (vault === 'nothing' && this.roles.some(inRole));
    return !(isLoaded ? this.namesSecrets(path) : this.packing.survey.isEncrypted(path));
  }

  private addFile(wanted: Wanted): void {
    const { survey, isPasswordFile, plays } = this.packing;
    const { project, entries } = survey.revision;
    const { path, vault } = wanted;
    const name = survey.nameOf(path);
    const entry = entries.get(path);
    if (!entry || (isPasswordFile(path) && vault !== 'header')) return;
    const isShared = survey.plays.some(({ play, key }) => play.at?.file === path && !plays.includes(key));
    let file: TreeFile | undefined;
    if (!isShared && survey.mayName(path) && !isPasswordFile(path) && this.goesWhole(wanted)) file = entry;
    else if (isShared || vault === 'tasks') file = this.tasks(wanted, entry, isShared);
    else if (vault === 'content')
      file = this.admits(name, wanted) ? this.stored(name, 'opened', () => project.readFile(path).content) : undefined;
    else if (vault !== 'nothing') file = this.stored(name, 'header', () => HEADER);
    if (vault === 'variables' && file !== entry)
      this.secrets.variableFiles[name] = this.marks.encode(project.readVariables(path));
    if (!file) return;
    this.files.set(name, file);
    this.fileUses.set(name, reasonOf(wanted, survey.root));
  }

  private addInputs(): void {
    const { survey, needs, passwordFile } = this.packing;
    const {
      root,
      revision: { snapshot, settings },
    } = survey;
    for (const { source, name, ...why } of ofKind(needs, 'input')) {
      if (!this.admits(source === 'env' ? `$${name}` : name, why)) continue;
      if (source === 'env') this.secrets.env[name] = snapshot.env[name] ?? null;
      else {
        const path = `${INPUTS}/${settings.inputs.files.indexOf(name)}/${basename(name)}`;
        const captured = snapshot.outsideFiles[name];
        // One that the publisher lacked is missing on the host too.
        if (captured !== undefined)
          this.files.set(
            path,
            this.stored(path, 'opened', () => Buffer.from(captured, 'base64')),
          );
        this.secrets.files[portableInput(name, root)] = path;
      }
    }
    for (const { path, update, ...why } of ofKind(needs, 'password')) {
      const name = portablePath(path, root);
      if (this.admits(name, why)) this.secrets.passwords[name] = passwordFile(path, update);
    }
  }
}

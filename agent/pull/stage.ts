import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { LOCAL_NAMES } from '#shared/inventory/inventory.ts';
import { asList } from '#shared/playbook/keywords.ts';
import { builtinName, type Play, playOf, type Task } from '#shared/playbook/model.ts';
import { str } from '#shared/python/repr.ts';
import { isInside } from '#shared/scope/paths.ts';
import {
  firstHost,
  isForController,
  isForFirstHost,
  isListed,
  isLocalConnection,
  isLocalhostPlay,
  isPortable,
  onlyReads,
  PATH_ARGUMENTS,
} from '#shared/scope/placement.ts';
import { playKey } from '#shared/scope/plays.ts';
import { ADD_HOST, controllerTask, foreignDelegate, PROMPT, unexported } from '#shared/scope/refusals.ts';
import { Unsupported } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import type { Outside } from '#shared/templating/setting.ts';
import { Deferred, type Raw, type Value } from '#shared/values/value.ts';
import type { Content } from '#shared/wire/content.ts';
import type { Admission, Placement, Stage } from '../executor/stage.ts';
import type { SentInventory } from './inventory.ts';
import { sentOutside } from './outside.ts';
import { SentPeers } from './peers.ts';
import type { SentFiles } from './project.ts';

function refuse({ message, hint }: { message: string; hint: string }, at?: Position): never {
  throw new Unsupported(message, { at, hint });
}

/** One host of a fleet, in the place of the controller that the project was written for. */
export class FleetStage implements Stage {
  private readonly content: Content;
  private readonly root: string;
  private readonly host: string;
  private readonly files: SentFiles;
  private readonly inventory: SentInventory;
  readonly outside: Outside;
  private readonly peers: SentPeers;
  /** Whom the current play runs as: the host, or the localhost of a play that each host runs. */
  private actor: string;

  constructor(content: Content, root: string, host: string, files: SentFiles, inventory: SentInventory) {
    this.content = content;
    this.root = root;
    this.host = host;
    this.files = files;
    this.inventory = inventory;
    this.outside = sentOutside(content, root, files);
    this.peers = new SentPeers(content.peers, root, inventory);
    this.actor = host;
  }

  playHosts(play: Play, matched: readonly string[]): readonly string[] {
    const local = isLocalhostPlay(matched) && !matched.includes(this.host);
    this.actor = local ? (matched[0] as string) : this.host;
    if (this.content.tree.plays.includes(playKey(play.at, this.root))) return matched;
    if (!matched.includes(this.host)) return [];
    const hint =
      'The server follows group_by only into groups that have no hosts in the inventory. Add this host to the group there.';
    return refuse({ message: 'this play was not sent to this host', hint }, play.at);
  }

  acts(host: string): boolean {
    return host === this.actor;
  }

  peer(host: string, open: (raw: Raw) => Value): Value | undefined {
    return host === this.host || this.inventory.knows(host) ? undefined : this.peers.entry(host, open);
  }

  elsewhere(task: Task, host: string, playHosts: readonly string[]): Raw | undefined {
    const first = isForFirstHost(task) ? firstHost(playOf(task), playHosts) : host;
    return first === host ? undefined : this.resultOf(first as string, String(task.keywords.get('register')));
  }

  admit(placement: Placement): Admission {
    const { task, host, module, args, delegate, connection, remoteUser } = placement;
    if (builtinName(module) === 'add_host') refuse(ADD_HOST, task.at);
    const delegated = delegate !== undefined && delegate !== host;
    const onController = !LOCAL_NAMES.includes(host) && isForController(task, module, delegated ? delegate : undefined);
    const argument = (name: string): string | undefined => (args.has(name) ? str(args.get(name) ?? null) : undefined);
    const everywhere =
      isPortable(task, module, argument, onController) ||
      (onController && isListed(this.content.run.rules.delegateLocally, task, this.root));
    if (onController && !everywhere) refuse(controllerTask(task, this.root), task.at);
    const first = placement.runOnce && !everywhere ? firstHost(playOf(task), placement.playHosts) : host;
    if (first !== host) return { elsewhere: this.resultOf(first as string, String(task.keywords.get('register'))) };
    if (delegated && !LOCAL_NAMES.includes(delegate)) refuse(foreignDelegate(delegate), task.at);
    if (onController || LOCAL_NAMES.includes(host)) this.notePaths(placement);
    const asItIs = onController || isLocalConnection(connection) || (remoteUser === 'root' && process.getuid?.() === 0);
    return asItIs ? {} : { user: remoteUser };
  }

  async ask(_question: string, { hasDefault }: { hasDefault: boolean }): Promise<undefined> {
    return hasDefault ? undefined : refuse(PROMPT);
  }

  /** What another host registered for a `run_once` task. */
  private resultOf(peer: string, name: string): Raw {
    return this.content.run.rules.exports.includes(name)
      ? new Deferred(() => this.peers.value(peer, name))
      : unexported(peer, name);
  }

  /** What a task makes in the controller's place, a later one may copy. What it reads of the project must all be here. */
  private notePaths({ task, module, args }: Placement): void {
    if (builtinName(module) === 'tempfile' && !args.has('path')) this.files.staged.add(tmpdir());
    for (const name of PATH_ARGUMENTS.flatMap((key) => asList(args.get(key)))) {
      const path = resolve(
        playOf(task).folder,
        str(name).replace(/^~(?=\/|$)/, () => this.outside.home('') ?? '~'),
      );
      if (!onlyReads(module) && !isInside(path, this.root)) this.files.staged.add(path);
      else if (isInside(this.root, path) && this.files.kind(path)) this.files.whole(path);
    }
  }
}

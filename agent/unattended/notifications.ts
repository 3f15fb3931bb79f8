import type { Outcome, TaskLabel } from '#shared/events/events.ts';
import { listenersOf } from '#shared/playbook/handlers.ts';
import { accumulated, asList } from '#shared/playbook/keywords.ts';
import type { Play, Task } from '#shared/playbook/model.ts';
import { messageOf } from '#shared/source/error.ts';
import { sourceOf, Template } from '#shared/values/value.ts';
import type { Undertaking } from '../executor/stage.ts';
import type { ChangeNote } from '../module/invocation.ts';
import type { Intent, Journal } from './journal.ts';
import type { Setting } from './setting.ts';
import type { Undo } from './undo.ts';

/** A topic may have been made from a secret. What is shown is only ever text that the project holds. */
function shownTopic(topic: string, task: Task | undefined, listeners: readonly Task[]): string {
  const notified = task ? accumulated(task, 'notify').flatMap(({ raw }) => asList(raw)) : [];
  const listened = listeners.flatMap(({ keywords }) => asList(keywords.get('listen')));
  if ([...notified, ...listened].includes(topic)) return topic;
  const name = sourceOf(listeners[0]?.keywords.get('name'));
  return name ?? notified.find((raw) => raw instanceof Template)?.source ?? topic;
}

/** Sees that no handler is lost, and that no file stays on which its handler failed. */
export class Notifications {
  private readonly setting: Setting;
  private readonly journal: Journal;
  private readonly undo: Undo | undefined;
  readonly restored: string[] = [];
  /** What earlier runs left, and this one has not notified again yet. */
  private readonly inherited: Set<Intent>;
  /** What the task under way has journalled, and whether it has changed a file. */
  private fresh: Intent[] = [];
  private changedFile = false;

  constructor(setting: Setting, journal: Journal, undo: Undo | undefined) {
    this.setting = setting;
    this.journal = journal;
    this.undo = undo;
    this.inherited = new Set(journal.intents);
  }

  private intents(
    playIndex: number,
    label: Pick<TaskLabel, 'id' | 'name' | 'written'>,
    topics: readonly string[],
    task?: Task,
  ): Intent[] {
    const { playKeys, revision } = this.setting;
    const origin = { play: playKeys[playIndex] ?? '', task: label.id, name: label.written ?? label.name, revision };
    return topics.map((topic) => ({
      topic,
      shown: shownTopic(topic, task, this.listeners(playIndex, topic)),
      ...origin,
    }));
  }

  private listeners(playIndex: number, topic: string): Task[] {
    return listenersOf(this.setting.scopes, this.setting.plays[playIndex] as Play, topic);
  }

  async before({ playIndex, label, topics, task }: Undertaking, change: ChangeNote): Promise<void> {
    if (topics.length > 0) this.fresh.push(...this.journal.add(this.intents(playIndex, label, topics, task)));
    await this.undo?.before(change, topics);
  }

  after({ path }: ChangeNote): void {
    this.changedFile ||= path !== undefined;
    if (path !== undefined) this.undo?.settled(path);
  }

  finished(playIndex: number, { task: label, status, ignored }: Outcome, notified: readonly string[]): string[] {
    const { playKeys, revision } = this.setting;
    const play = playKeys[playIndex];
    const failed = status === 'failed' || status === 'unreachable';
    // A task that failed may have done part of its work, and may be `ok` next time.
    const unsure = failed && (!ignored || this.changedFile);
    const idle = this.fresh.filter(({ topic }) => !unsure && !notified.includes(topic));
    const journalled = this.fresh.map(({ topic }) => topic);
    this.fresh = [];
    this.changedFile = false;
    if (idle.length > 0) this.forget((intent) => idle.includes(intent));
    if (notified.length > 0) {
      this.journal.add(
        this.intents(
          playIndex,
          label,
          notified.filter((topic) => !journalled.includes(topic) && this.listeners(playIndex, topic).length > 0),
        ),
      );
      const calls = ({ topic }: Intent): boolean => this.listeners(playIndex, topic).some(({ at }) => at === label.at);
      if (label.handler)
        this.undo?.forward(
          this.journal.intents.filter(calls).map(({ topic }) => topic),
          notified,
        );
    }
    if (this.inherited.size === 0 || (failed && !ignored)) return [];
    const name = label.written ?? label.name;
    return this.claim(
      (intent) =>
        intent.play === play && (intent.revision === revision ? intent.task === label.id : intent.name === name),
    );
  }

  /** A new revision may have renamed or dropped the play. Its topics then go to the first play that listens to them. */
  owed(playIndex: number): string[] {
    const { playKeys } = this.setting;
    const strays = [...this.inherited].filter(
      ({ play, topic }) => !playKeys.includes(play) && this.listeners(playIndex, topic).length > 0,
    );
    for (const stray of this.journal.add(strays.map((intent) => ({ ...intent, play: playKeys[playIndex] ?? '' }))))
      this.inherited.add(stray);
    this.forget((intent) => strays.includes(intent));
    return this.claim(({ play }) => play === playKeys[playIndex]);
  }

  handled(playIndex: number, topic: string): void {
    this.forget((intent) => intent.play === this.setting.playKeys[playIndex] && intent.topic === topic);
  }

  async restore(playIndex: number, failed: readonly string[]): Promise<string[]> {
    const { paths = [], topics = [] } = this.undo?.restorable(failed) ?? {};
    this.journal.add(
      this.intents(
        playIndex,
        { id: '', name: '' },
        topics.filter((topic) => !failed.includes(topic)),
      ),
    );
    for (const path of paths) {
      try {
        await this.undo?.putBack(path);
        this.restored.push(path);
      } catch (error) {
        this.setting.warn(`${path} could not be put back: ${messageOf(error)}`);
      }
    }
    return topics;
  }

  /** After a run that converged, a topic whose play did not run has no handler left on this host. */
  dropStrays(playsRun: ReadonlySet<string>): void {
    const stray = ({ play }: Intent): boolean => !playsRun.has(play);
    for (const { shown } of this.journal.intents.filter(stray)) {
      this.setting.warn(`'${shown}' was notified in an earlier run, and no play of this host handles it any more`);
    }
    this.forget(stray);
  }

  private claim(wanted: (intent: Intent) => boolean): string[] {
    const claimed = [...this.inherited].filter(wanted);
    for (const intent of claimed) this.inherited.delete(intent);
    return [...new Set(claimed.map(({ topic }) => topic))];
  }

  private forget(done: (intent: Intent) => boolean): void {
    for (const intent of this.inherited) if (done(intent)) this.inherited.delete(intent);
    this.journal.remove(done);
    this.undo?.release((topic) => this.journal.intents.some((intent) => intent.topic === topic));
  }
}

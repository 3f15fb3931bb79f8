import { spawnSync } from 'node:child_process';

/** Keeps a command line well inside the kernel's limit. */
const MOST_SUBJECTS = 256;

interface Batch {
  readonly subjects: Set<string>;
  readonly answers: () => readonly string[];
}

/** Questions about paths that are put to a program only if someone wants the answer, or before it could change. */
export class Postponed {
  private readonly open = new Map<string, Batch>();

  /** Questions with the same `argv` share a process, which gets their subjects as its last arguments. */
  add(argv: readonly string[], subject: string, env: Readonly<Record<string, string>>): () => readonly string[] {
    const key = argv.join('\0');
    let batch = this.open.get(key);
    if (!batch || batch.subjects.size >= MOST_SUBJECTS) {
      batch?.answers();
      const subjects = new Set<string>();
      let lines: string[] | undefined;
      const answers = (): string[] => {
        if (lines) return lines;
        this.open.delete(key);
        const [program = '', ...args] = argv;
        lines = (spawnSync(program, [...args, ...subjects], { env, encoding: 'utf8' }).stdout ?? '').split('\n');
        return lines;
      };
      batch = { subjects, answers };
      this.open.set(key, batch);
    }
    batch.subjects.add(subject);
    return batch.answers;
  }

  settle(): void {
    for (const { answers } of [...this.open.values()]) answers();
  }
}

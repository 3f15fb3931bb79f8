import { Command } from 'commander';
import { shortName } from '#shared/text/short-name.ts';
import { COMMANDS } from '../cli/commands.ts';
import { specsByFamily } from '../cli/reference.ts';

/** A word that may come next: a subcommand, a flag or one of an argument's choices. */
interface Word {
  readonly text: string;
  readonly summary: string;
}

/** What can be typed after `path`, such as `towline agent join`. */
interface Place {
  readonly path: string;
  readonly words: readonly Word[];
  readonly flags: readonly Word[];
  /** The flags that take a value, with its choices. One that has none gets the shell's file names. */
  readonly values: ReadonlyMap<string, readonly string[]>;
}

/** `modules` are offered for an argument or a flag's value that is named for them. */
function placesOf(command: Command, path: string, modules: readonly Word[]): Place[] {
  const help = command.createHelp();
  const subcommands = help.visibleCommands(command).filter((each) => each.name() !== 'help');
  const options = help
    .visibleOptions(command)
    .flatMap((option) => [option.long, option.short].flatMap((text) => (text ? [{ text, option }] : [])));
  const choices = command.registeredArguments.flatMap(({ argChoices = [] }) => argChoices);
  const place: Place = {
    path,
    words: [
      ...subcommands.map((each) => ({ text: each.name(), summary: each.summary() || each.description() })),
      ...choices.map((text) => ({ text, summary: text })),
      ...(command.registeredArguments.some((argument) => argument.name() === 'modules') ? modules : []),
    ],
    flags: options.map(({ text, option }) => ({ text, summary: option.description })),
    values: new Map(
      options
        .filter(({ option }) => option.required)
        .map(({ text, option }) => [
          text,
          option.flags.endsWith('<module>') ? modules.map((each) => each.text) : (option.argChoices ?? []),
        ]),
    ),
  };
  return [place, ...subcommands.flatMap((each) => placesOf(each, `${path} ${each.name()}`, modules))];
}

/** Means the same in all three shells, for text without a backslash. */
function quoted(text: string): string {
  return `'${text.replaceAll('\\', '').replaceAll('\n', ' ').replaceAll("'", `'"'"'`)}'`;
}

function texts(words: readonly Word[]): string {
  return words.map(({ text }) => text).join(' ');
}

function paths(places: readonly Place[], separator: string): string {
  return places.map(({ path }) => quoted(path)).join(separator);
}

/** A `case` branch for each flag that takes a value. */
function valueBranches(places: readonly Place[], offer: (choices: string) => string): string {
  return places
    .flatMap(({ path, values }) =>
      [...values].map(([flag, choices]) => `    ${quoted(`${path} ${flag}`)}) ${offer(choices.join(' '))}; return ;;`),
    )
    .join('\n');
}

function bash(places: readonly Place[]): string {
  const offer = (words: string): string => `COMPREPLY=($(compgen -W "${words}" -- "$2"))`;
  return `_towline() {
  local place=towline before=$3 word words flags
  [[ $3 == = ]] && before=\${COMP_WORDS[COMP_CWORD-2]}
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "$place $word" in ${paths(places, '|')}) place="$place $word" ;; esac
  done
  case "$place $before" in
${valueBranches(places, offer)}
  esac
  case $place in
${places.map(({ path, words, flags }) => `    ${quoted(path)}) words='${texts(words)}' flags='${texts(flags)}' ;;`).join('\n')}
  esac
  [[ $2 == -* ]] && words=$flags
  ${offer('$words')}
}
complete -o default -F _towline towline
`;
}

function zsh(places: readonly Place[]): string {
  const described = (words: readonly Word[]): string =>
    words.map(({ text, summary }) => quoted(`${text}:${summary}`)).join(' ');
  return `#compdef towline
_towline() {
  local place=towline before=\${words[CURRENT-1]} word
  local -a commands flags
  for word in "\${(@)words[2,CURRENT-1]}"; do
    case "$place $word" in ${paths(places, '|')}) place="$place $word" ;; esac
  done
  if [[ $PREFIX == --*=* ]]; then before=\${PREFIX%%=*}; compset -P 1 '*='; fi
  case "$place $before" in
${valueBranches(places, (choices) => (choices ? `compadd ${choices}` : '_files'))}
  esac
  case $place in
${places.map(({ path, words, flags }) => `    ${quoted(path)}) commands=(${described(words)}) flags=(${described(flags)}) ;;`).join('\n')}
  esac
  if [[ $PREFIX == -* ]]; then _describe option flags; else _describe command commands || _files; fi
}
# From a folder of fpath this file is the function itself; sourced, it registers the function.
if [[ $funcstack[1] == _towline ]]; then _towline "$@"; else compdef _towline towline; fi
`;
}

function fish(places: readonly Place[]): string {
  const rules = places.flatMap(({ path, words, flags, values }) => {
    const rule = `complete -c towline -n ${quoted(`__towline_at ${path}`)}`;
    const value = (choices?: readonly string[]): string =>
      choices ? (choices.length > 0 ? ` -xa '${choices.join(' ')}'` : ' -rF') : '';
    return [
      ...words.map(({ text, summary }) => `${rule} -fa ${text} -d ${quoted(summary)}`),
      ...flags.map(
        ({ text, summary }) =>
          `${rule} ${text.startsWith('--') ? `-l ${text.slice(2)}` : `-s ${text.slice(1)}`}${value(values.get(text))} -d ${quoted(summary)}`,
      ),
    ];
  });
  return `function __towline_at
  set -l place towline
  for word in (commandline -opc)[2..]
    contains -- "$place $word" ${paths(places, ' ')}; and set place "$place $word"
  end
  test "$place" = "$argv"
end
${rules.join('\n')}
`;
}

/** Each shell's completion script, made from the commands' own definitions. */
export async function completions(): Promise<Record<string, string>> {
  const towline = new Command('towline').option('--version', 'print the version');
  for (const [name, summary] of Object.values(COMMANDS).flatMap((section) => Object.entries(section))) {
    const command: Command = (await import(`../cli/commands/${name}.ts`)).default;
    towline.addCommand(command.summary(summary));
  }
  const specs = (await specsByFamily()).flatMap(([, each]) => each);
  const modules = specs.map(({ name, summary }) => ({ text: shortName(name), summary }));
  const places = placesOf(towline, 'towline', modules);
  return { bash: bash(places), zsh: zsh(places), fish: fish(places) };
}

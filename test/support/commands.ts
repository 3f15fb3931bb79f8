import { COMMANDS } from '../../cli/commands.ts';

function withSubcommands(command, words) {
  const below = command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => each.name() !== 'help');
  return [{ words, command }, ...below.flatMap((each) => withSubcommands(each, [...words, each.name()]))];
}

/** Each command and subcommand that help lists, with the words that call it. */
export async function everyCommand() {
  const names = Object.values(COMMANDS).flatMap(Object.keys);
  const loaded = await Promise.all(names.map((name) => import(`../../cli/commands/${name}.ts`)));
  return loaded.flatMap((module, index) => withSubcommands(module.default, [names[index]]));
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { PROGRAM_FOLDER } from '#shared/program.ts';
import { writeOutput } from '../output/streams.ts';

export default new Command('completion')
  .description("Print a shell's completion script.")
  .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
  .addHelpText(
    'after',
    `
Examples:
  source <(towline completion bash)    # in ~/.bashrc
  source <(towline completion zsh)     # in ~/.zshrc, after compinit
  towline completion fish > ~/.config/fish/completions/towline.fish`,
  )
  .action((shell: string) => writeOutput(readFileSync(join(PROGRAM_FOLDER, 'completions', shell), 'utf8')));

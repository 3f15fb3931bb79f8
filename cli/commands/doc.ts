import { Command } from 'commander';
import { resolveModule } from '#agent/modules/catalogue.ts';
import { builtinName } from '#shared/playbook/model.ts';
import { TowlineError } from '#shared/source/error.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { shortName } from '#shared/text/short-name.ts';
import { writeOutput } from '../output/streams.ts';
import { manualOf, specsByFamily } from '../reference.ts';

export default new Command('doc')
  .description("Show a module's parameters. With no module, list them all.")
  .argument('[modules...]', 'short or full names')
  .option('-l, --list', 'list the modules')
  .addHelpText('after', '\nExample:\n  towline doc lineinfile')
  .action(async (names: string[], { list }: { list?: boolean }) => {
    const families = await specsByFamily();
    if (list || names.length === 0) {
      const sections = families.map(([family, specs]) =>
        [`${family}:`, ...specs.map(({ name, summary }) => `  ${shortName(name).padEnd(24)}${summary}`)].join('\n'),
      );
      writeOutput(`${sections.join('\n\n')}\n`);
      return;
    }
    const all = families.flatMap(([, specs]) => specs);
    const manuals = names.map((written) => {
      const spec = all.find(({ name }) => builtinName(name) === builtinName(resolveModule(written) ?? written));
      if (spec) return manualOf(spec);
      const hint =
        didYouMean(
          shortName(written),
          all.map(({ name }) => shortName(name)),
        ) ?? "'towline doc' lists them.";
      throw new TowlineError(`Towline has no module '${written}'`, { hint });
    });
    writeOutput(manuals.join('\n'));
  });

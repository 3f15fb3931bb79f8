import { basename } from 'node:path';
import { encodeText } from '#shared/python/codecs.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, path, str } from '../../module/params.ts';
import { placeFile, placingParams } from './placing.ts';

export default defineModule({
  name: 'ansible.builtin.template',
  summary: 'Render a Jinja template to a file.',
  params: {
    src: path("The template, under the role's or playbook's `templates`.", { required: true }),
    ...placingParams,
    trim_blocks: bool('Drop the newline after a tag.', { default: true }),
    lstrip_blocks: bool('Drop the spaces before a tag that starts a line.'),
    newline_sequence: str('The line end to write: `\\n`, `\\r` or `\\r\\n`.'),
    output_encoding: str('The encoding to write.', { default: 'utf-8' }),
    block_start_string: str('What stands for `{%`.'),
    block_end_string: str('What stands for `%}`.'),
    variable_start_string: str('What stands for `{{`.'),
    variable_end_string: str('What stands for `}}`.'),
    comment_start_string: str('What stands for `{#`.'),
    comment_end_string: str('What stands for `#}`.'),
    decrypt: bool('Has no effect: a template that is a vault is always opened.'),
    remote_src: bool("Has no effect: a template is always the project's."),
  },

  async *converge(args, host, task) {
    const newline = args.newline_sequence?.replace('\\r', '\r').replace('\\n', '\n');
    if (newline !== undefined && !/^(\n|\r\n?)$/.test(newline))
      fail('newline_sequence must be one of \\n, \\r and \\r\\n');
    const source = await task.find('templates', args.src);
    const text = await task.render(source, {
      trimBlocks: args.trim_blocks,
      lstripBlocks: args.lstrip_blocks,
      newline,
      blockStart: args.block_start_string,
      blockEnd: args.block_end_string,
      variableStart: args.variable_start_string,
      variableEnd: args.variable_end_string,
      commentStart: args.comment_start_string,
      commentEnd: args.comment_end_string,
      destination: args.dest,
      name: args.src,
    });
    return yield* placeFile(
      host,
      { content: encodeText(text, args.output_encoding || 'utf-8'), path: source, name: basename(source) },
      args,
      task,
    );
  },
});

import { defineModule, fail } from '../../module/module.ts';
import { path } from '../../module/params.ts';

export default defineModule({
  name: 'ansible.builtin.slurp',
  summary: 'Read a file, as Base64.',
  params: { src: path('The file.', { required: true, aliases: ['path'] }) },

  async *converge({ src }, host) {
    const bytes = host.read(src) ?? fail(`File not found: ${src}`);
    return { content: bytes.toString('base64'), source: src, encoding: 'base64' };
  },
});

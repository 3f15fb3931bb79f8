import { defineModule, fail } from '../../module/module.ts';
import { str } from '../../module/params.ts';

export default defineModule({
  name: 'ansible.builtin.ping',
  summary: 'Answer, to show that modules run.',
  params: { data: str('The answer. `crash` makes the task fail.', { default: 'pong' }) },

  async *converge({ data }) {
    return data === 'crash' ? fail('boom') : { ping: data };
  },
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExpression } from '#shared/jinja/parse.ts';
import { TowlineError } from '#shared/source/error.ts';
import { fuzz } from '../support/fuzz.ts';
import { generate } from './generator.ts';
import { outcome } from './outcome.ts';
import { render } from './templar.ts';

const PIECES = [
  ...'{{ }} {% %} {# #} - + ( ) [ ] { } , : . | ~ * ** = == ; \' " \\ \\x 1 0x 1.5e _ x é 🚀 #jinja2: @'.split(' '),
  ...'if elif else endif for in endfor is not raw endraw set endset macro endmacro call block endblock'.split(' '),
  ...'include import from as with context extends filter print'.split(' '),
  ...[' ', ' ', ' ', '\n', '\r\n', '\0', '\ud800'],
];
const piece = fc.constantFrom(...PIECES);
const soup = fc.array(piece, { maxLength: 16 }).map((pieces) => pieces.join(' '));

function expectClean(run, source) {
  try {
    run();
  } catch (error) {
    expect(error).toBeInstanceOf(TowlineError);
    expect(error.at.column - 1).toBeLessThanOrEqual(source.split(/\r\n?|\n/)[error.at.line - 1].length);
  }
}

test('any run of tokens renders, or fails with a place inside it', async () => {
  const property = fc.property(fc.constantFrom('', '{{', '{%'), soup, fc.constantFrom('', '}}', '%}'), (...parts) => {
    const source = parts.join('');
    expectClean(() => render(source), source);
    expectClean(() => parseExpression(parts[1], { file: 'x', line: 1, column: 1 }), parts[1]);
  });
  await fuzz(property, 2000);
});

test('a damaged template never fails as a fault of ours', async () => {
  const templates = fc.constantFrom(...generate('statements', 2, 200), ...generate('language', 2, 400));
  const property = fc.property(templates, fc.nat(), fc.nat(6), piece, (template, place, cut, insert) => {
    const at = place % template.length;
    expect(() => outcome(template.slice(0, at) + insert + template.slice(at + cut))).not.toThrow();
  });
  await fuzz(property, 2000);
});

test('marks inside a string, a comment or raw are only text', async () => {
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const text = pieces.join('').replace(/[\r\ud800]|endraw/g, 'x');
    const string = `'${text.replace(/['\\]/g, '\\$&')}'`;
    const comment = `{# ${text.replaceAll('#', '')} #}`;
    expect(render(`<{{ ${string} }}|${comment}|{% raw %}${text}{% endraw %}>`)).toBe(`<${text}||${text}>`);
  });
  await fuzz(property, 500);
});

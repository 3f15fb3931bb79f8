import type * as Csv from 'csv-parse/sync';
import { messageOf, TowlineError } from '../source/error.ts';

/** The rows that Python's `csv.reader` gives, without the empty ones. */
export function readCsv(
  text: string,
  delimiter: string,
  { skipInitialSpace = false, strict = false } = {},
): string[][] {
  const { parse }: typeof Csv = require('csv-parse/sync');
  try {
    return parse(text, {
      delimiter,
      bom: true,
      record_delimiter: ['\r\n', '\n', '\r'],
      ltrim: skipInitialSpace,
      relax_column_count: true,
      relax_quotes: !strict,
      skip_empty_lines: true,
    });
  } catch (error) {
    throw new TowlineError(`not valid CSV: ${messageOf(error)}`);
  }
}

import { toDateTime } from '../python/datetime.ts';
import { toFloat } from '../python/numbers.ts';
import { localOffset, offsetText, readClock, strftime } from '../python/time.ts';
import { expectString, truthy } from '../python/types.ts';
import { type Plugin, plugin, type Registry } from '../templating/plugin.ts';

/** ICU knows each abbreviation only in the locales where it is customary, and elsewhere gives `GMT+1`. */
function localZoneName(seconds: number): string {
  const names = ['en-US', 'en-GB', 'en-AU', 'en-IN', 'en-ZA', 'ja-JP'].map(
    (locale) =>
      new Intl.DateTimeFormat(locale, { timeZoneName: 'short' })
        .formatToParts(seconds * 1000)
        .find(({ type }) => type === 'timeZoneName')?.value,
  );
  const numeric = offsetText(localOffset(seconds), '').replace(/00$/, '');
  return (
    names.findLast((name) => name && name !== 'GMT' && /^[A-Z]+$/.test(name)) ?? (numeric === '+00' ? 'GMT' : numeric)
  );
}

export const DATE_FILTERS: Registry<Plugin> = {
  to_datetime: plugin(['format?'], (text, format = '%Y-%m-%d %H:%M:%S') => toDateTime(text, format)),

  strftime: plugin(['second?', 'utc?'], (format, second = null, utc = false) => {
    const seconds = Math.floor(second === null ? Date.now() / 1000 : toFloat(second));
    const offset = truthy(utc) ? 0 : localOffset(seconds);
    // This filter is C's strftime, which has no %f.
    const pattern = expectString(format, 'the format').replace(/%./g, (field) => (field === '%f' ? '%%f' : field));
    return strftime(pattern, { ...readClock(seconds, offset), offset }, () =>
      truthy(utc) ? 'GMT' : localZoneName(seconds),
    );
  }),
};

import { localOffset, readClock, strftime } from '#shared/python/time.ts';
import { Float, type PlainRecord } from '#shared/values/plain.ts';
import { type FactGroup, fact, type Machine } from './machine.ts';

const FORMATS = {
  year: '%Y',
  month: '%m',
  weekday: '%A',
  weekday_number: '%w',
  weeknumber: '%W',
  day: '%d',
  hour: '%H',
  minute: '%M',
  second: '%S',
  date: '%Y-%m-%d',
  time: '%H:%M:%S',
  iso8601_basic: '%Y%m%dT%H%M%S%f',
  iso8601_basic_short: '%Y%m%dT%H%M%S',
  tz_offset: '%z',
};

/** The zone's short names now and in summer, from the POSIX rule on its file's last line (RFC 8536, section 3.3). */
function zoneNames(machine: Machine, offset: number): { tz: string; tz_dst: string } {
  const zone = process.env.TZ?.replace(/^:/, '');
  const file = zone?.startsWith('/') ? zone : zone ? `/usr/share/zoneinfo/${zone}` : '/etc/localtime';
  const rule = machine.lines(file).at(-1) ?? zone ?? '';
  const [, standard = 'UTC', sign, hours = '0', minutes = '0', summer = standard] =
    /^(<.+?>|[a-z]+)([-+]?)(\d+)(?::(\d+))?[:\d]*(<.+?>|[a-z]+)?/i.exec(rule) ?? [];
  const standardOffset = (sign === '-' ? 60 : -60) * (Number(hours) * 60 + Number(minutes));
  const bare = (name: string): string => name.replace(/[<>]/g, '');
  return { tz: bare(offset === standardOffset ? standard : summer), tz_dst: bare(summer) };
}

function dateTime(machine: Machine, gatheredAt: number): PlainRecord {
  // Node keeps the zone that it started in until TZ is touched, and a task may have set another since.
  if (process.env.TZ === undefined) delete process.env.TZ;
  const seconds = gatheredAt / 1000;
  const offset = localOffset(seconds);
  const local = { ...readClock(seconds, offset), offset };
  const utc = readClock(seconds, 0);
  const epoch = String(Math.floor(seconds));
  return {
    ...Object.fromEntries(Object.entries(FORMATS).map(([name, format]) => [name, strftime(format, local)])),
    epoch,
    epoch_int: epoch,
    iso8601_micro: strftime('%Y-%m-%dT%H:%M:%S.%fZ', utc),
    iso8601: strftime('%Y-%m-%dT%H:%M:%SZ', utc),
    ...zoneNames(machine, offset),
  };
}

function load(machine: Machine): PlainRecord {
  const [one, five, fifteen] = (machine.text('/proc/loadavg') ?? '').split(' ').map((word) => new Float(Number(word)));
  return { '1m': one, '5m': five, '15m': fifteen };
}

function uptime(machine: Machine, gatheredAt: number): number {
  return Math.floor(Number.parseFloat(machine.text('/proc/uptime') ?? '0') - (Date.now() - gatheredAt) / 1000);
}

export const CLOCK: readonly FactGroup[] = [
  fact('date_time', dateTime),
  fact('loadavg', load),
  fact('uptime_seconds', uptime, 'hardware'),
];

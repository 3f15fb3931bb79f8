import { expect } from 'vitest';

/** What Ansible's failures tell of a file, depending on where in the module they arose. */
const ASIDES = 'path dest checksum details uid gid owner group mode state size'.split(' ');

function without(value, ignored, path = []) {
  if (Array.isArray(value)) return value.map((item) => without(item, ignored, path));
  if (value === null || typeof value !== 'object') return value;
  const kept = Object.entries(value).filter(([key]) => !ignored.includes([...path, key].join('.')));
  return Object.fromEntries(kept.map(([key, item]) => [key, without(item, ignored, [...path, key])]));
}

/** What every module owes, for one case: `seen` is Towline's run of it, and `item.expect` is Ansible's. */
export function assertContract(item, seen, ending) {
  expect(item.expect, 'this case has to be recorded: see test/contract/record.ts').toBeDefined();
  expect(seen, `the run ended before this case:\n${ending}`).toBeDefined();
  expect(seen.setUp).toBe('');
  const ansible = item.expect;
  const compared = (part) => !item.ignore.includes(part);

  expect(seen.status, seen.result.msg).toBe(ansible.status);
  expect(String(seen.result.msg)).not.toContain('a fault in Towline');
  if (item.says) expect(seen.result.msg).toContain(item.says);
  if (compared('state')) expect.soft(seen.state, 'the state afterwards').toEqual(ansible.state);
  if (compared('diff')) expect.soft(seen.diff, 'the diff').toEqual(ansible.diff);
  if (compared('result'))
    expect
      .soft(seen.result, 'the result')
      .toMatchObject(without(ansible.result, [...item.ignore, ...(ansible.status === 'failed' ? ASIDES : [])]));

  expect.soft(seen.checkWrote, 'check mode changed the host').toBe(false);
  // Where Ansible's check mode is wrong or gives up, ours may be the same or may be right.
  if (compared('check'))
    expect.soft([ansible.check, ansible.status], `check mode: ${seen.messages[0]}`).toContain(seen.check);

  if (compared('again')) expect.soft(seen.again, `the second run: ${seen.messages[1]}`).toBe(ansible.again);
  if (item.reads && seen.again === 'ok')
    expect.soft(seen.startedProcess, 'the second run started a process').toBe(false);
}

import { TowlineError } from '../source/error.ts';

const MARK = '$ANSIBLE_VAULT';
const LINE = /.{1,80}/g;

/** The parts of a vault, as docs.ansible.com describes the format. */
export interface Envelope {
  /** The vault id that format 1.2 carries. */
  readonly label: string | undefined;
  readonly salt: Buffer;
  readonly hmac: Buffer;
  readonly ciphertext: Buffer;
}

/** An editor may have put a byte order mark before the header, and the content must not then pass for plain text. */
export function isVault(content: Buffer | string): boolean {
  const start = typeof content === 'string' ? content.slice(0, 32) : content.toString('utf8', 0, 32);
  return start.replace(/^\ufeff/, '').startsWith(MARK);
}

function fromHex(text: string | undefined): Buffer {
  if (!text || text.length % 2 || /[^\da-f]/i.test(text)) throw new TowlineError('this vault is damaged or cut short');
  return Buffer.from(text, 'hex');
}

export function readEnvelope(text: string): Envelope {
  const [header = '', ...lines] = text.trim().split(/\r\n?|\n/);
  const [mark, version, cipher, label] = header.split(';').map((field) => field.trim());
  if (mark !== MARK) throw new TowlineError(`this is not a vault: it does not start with ${MARK}`);
  if (!['1.1', '1.2'].includes(version ?? '') || cipher !== 'AES256') {
    const hint = "The header needs a line of its own, so write an inline value as '!vault |'.";
    throw new TowlineError('only vault formats 1.1 and 1.2 with AES256 can be opened', { hint });
  }
  const [salt, hmac, ciphertext] = fromHex(lines.join('').replace(/\s/g, '')).toString('latin1').split('\n');
  return { label, salt: fromHex(salt), hmac: fromHex(hmac), ciphertext: fromHex(ciphertext) };
}

export function writeEnvelope({ label, salt, hmac, ciphertext }: Envelope): string {
  const header = label === undefined || label === 'default' ? `${MARK};1.1;AES256` : `${MARK};1.2;AES256;${label}`;
  const body = Buffer.from([salt, hmac, ciphertext].map((part) => part.toString('hex')).join('\n')).toString('hex');
  return `${header}\n${body.replace(LINE, '$&\n')}`;
}

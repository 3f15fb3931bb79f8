import type { Host } from '../../../host/host.ts';
import { fail } from '../../../module/module.ts';
import { download } from '../../network/download.ts';
import { keyWithId, readKeys } from '../openpgp.ts';

function baseUrl(server: string): string {
  const address = server.includes('://') ? server : `hkp://${server}`;
  if (!URL.canParse(address)) fail(`'${server}' is not the address of a keyserver`);
  const url = new URL(address);
  if (url.protocol === 'hkp:') return `http://${url.hostname}:${url.port || 11371}`;
  return `${url.protocol === 'hkps:' ? 'https:' : url.protocol}//${url.host}`;
}

/** Fetches one key by the HKP protocol. Whatever else the server sends with it is left out. */
export async function receiveKey(host: Host, server: string, id: string, validateCerts: boolean): Promise<Buffer> {
  const url = `${baseUrl(server)}/pks/lookup?op=get&options=mr&search=0x${id}`;
  const keys = readKeys(host.read(await download(host, url, { validateCerts, timeoutSeconds: 30 })) ?? Buffer.alloc(0));
  return keyWithId(keys, id)?.bytes ?? fail(`Key ${id} not found on keyserver ${server}`);
}

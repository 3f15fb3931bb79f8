import { join } from 'node:path';
import { parseIni } from '#shared/python/configparser.ts';
import { ensureAbsent, ensureAttributes, ensureFile } from '../../../module/ensure.ts';
import { fileParams } from '../../../module/file-params.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { bool, choice, path, str, strings } from '../../../module/params.ts';

/** Each is an option of dnf.conf(5), or of yum.conf(5) before it. */
const options = {
  baseurl: strings("The repository's addresses."),
  metalink: str('The address of a metalink file.'),
  mirrorlist: str('The address of a list of mirrors.'),
  enabled: bool('Whether it is used.'),
  gpgcheck: bool("Verify packages' signatures."),
  repo_gpgcheck: bool("Verify the metadata's signature."),
  gpgkey: strings('The addresses of its keys.'),
  priority: str('From 1, the highest, to 99.'),
  cost: str('Decides between repositories of one priority.'),
  exclude: strings('Packages never to take from it.', { aliases: ['excludepkgs'] }),
  includepkgs: strings('The only packages to take from it.'),
  module_hotfixes: bool('Offer its packages whatever modules are enabled.'),
  enablegroups: bool('Use its package groups.'),
  countme: bool('Let its owner count this host once a week.'),
  skip_if_unavailable: bool('Go on without it when it cannot be reached.'),
  metadata_expire: str('How long its metadata stays fresh.'),
  username: str('The user to log in as.'),
  password: str("That user's password.", { secret: true }),
  proxy: str('A proxy, or `_none_`.'),
  proxy_username: str("The proxy's user."),
  proxy_password: str("The proxy's password.", { secret: true }),
  sslverify: bool("Verify the server's certificate.", { aliases: ['validate_certs'] }),
  sslcacert: str('The authorities to trust.', { aliases: ['ca_cert'] }),
  sslclientcert: str("The host's certificate.", { aliases: ['client_cert'] }),
  sslclientkey: str("That certificate's key.", { aliases: ['client_key'] }),
  ip_resolve: choice('The address family to use.', ['4', '6', 'IPv4', 'IPv6', 'whatever']),
  timeout: str('Seconds to wait for a connection.'),
  retries: str('How many times to try a download.'),
  throttle: str('The highest download rate.'),
  bandwidth: str('What a percentage in `throttle` is of.'),
  deltarpm_percentage: str('The largest delta to use, against its package.'),
  s3_enabled: bool('For the S3 plugin.'),
  include: str('For yum: a file to include.'),
  async: bool('For yum: download in parallel.'),
  deltarpm_metadata_percentage: str('For yum: the largest delta metadata to fetch.'),
  failovermethod: choice('For yum: the order in which to try mirrors.', ['roundrobin', 'priority']),
  gpgcakey: str('For yum: the key that signs its keys.'),
  http_caching: choice('For yum: what proxies may keep.', ['all', 'packages', 'none']),
  keepalive: bool('For yum: reuse connections.'),
  metadata_expire_filter: choice('For yum: the commands that accept old metadata.', [
    'never',
    'read-only:past',
    'read-only:present',
    'read-only:future',
  ]),
  mirrorlist_expire: str('For yum: how long the list of mirrors stays fresh.'),
  protect: bool('For yum: keep other repositories from updating its packages.'),
  ssl_check_cert_permissions: bool('For yum: skip it if its certificates cannot be read.'),
  ui_repoid_vars: str('For yum: variables to show with its id.'),
};

type Sections = Map<string, Map<string, string>>;

function parse(text: string, file: string): Sections {
  const sections: Sections = new Map();
  for (const [name, entries] of parseIni(text, file))
    sections.set(name, new Map(Array.from(entries, ([key, entry]) => [key, entry.text ?? ''])));
  return sections;
}

function print(sections: Sections, indent: string): string {
  const line = ([key, value]: [string, string]): string => `${key} = ${value.replaceAll('\n', `\n${indent}`)}\n`;
  return [...sections].map(([name, entries]) => `[${name}]\n${[...entries].map(line).join('')}\n`).join('');
}

/** The same for two files that differ only in order. */
function meaning(sections: Sections): string {
  const sorted = <T>(map: Map<string, T>): [string, T][] => [...map].sort(([a], [b]) => (a < b ? -1 : 1));
  return print(new Map(sorted(sections).map(([name, entries]) => [name, new Map(sorted(entries))])), '');
}

export default defineModule({
  name: 'ansible.builtin.yum_repository',
  summary: "Add or remove a repository in dnf's `.repo` files.",
  notes: ['A file that has to change loses its comments, as with Ansible.'],
  params: {
    name: str("The repository's id.", { required: true }),
    description: str('Its name for people. Needed to add it.'),
    state: choice('Whether it is there.', ['absent', 'present'], { default: 'present' }),
    file: str('Its file, without `.repo`. The id is used otherwise.'),
    reposdir: path('The folder of that file.', { default: '/etc/yum.repos.d' }),
    ...options,
    ...fileParams,
  },
  rules: { requiredIf: [['state', 'present', ['description']]] },

  async *converge(args, host) {
    const { name, state, reposdir } = args;
    if (state === 'present' && !args.baseurl && !args.metalink && !args.mirrorlist)
      fail("Parameter 'baseurl', 'metalink' or 'mirrorlist' is required.");
    if (!host.stat(reposdir)?.isDirectory()) fail(`Repo directory '${reposdir}' does not exist.`);
    const file = join(reposdir, `${args.file ?? name}.repo`);
    const sections = parse(host.readText(file) ?? '', file);
    const before = meaning(sections);

    sections.delete(name);
    if (state === 'present') {
      const entries = new Map<string, string>();
      for (const key of [...Object.keys(options), 'name'].sort()) {
        const value = key === 'name' ? args.description : args[key as keyof typeof options];
        const separator = key === 'baseurl' || key === 'gpgkey' ? '\n' : ' ';
        if (value !== undefined)
          entries.set(key, typeof value === 'boolean' ? String(Number(value)) : [value].flat().join(separator).trim());
      }
      sections.set(name, entries);
    }
    const after = meaning(sections);
    const diff = {
      before,
      after,
      beforeHeader: file,
      afterHeader: file,
      restricted: /password|:\/\/[^/\s]*@/.test(before + after),
    };
    if (before === after) {
      if (host.exists(file)) yield* ensureAttributes(host, file, { ...args, diff: false });
    } else if (sections.size === 0) yield* ensureAbsent(host, file, { diff });
    else yield* ensureFile(host, file, print(sections, '\t'), { ...args, diff });
    return { repo: name, state };
  },
});

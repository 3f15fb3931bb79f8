import { lines, type Tree, times } from './measure.ts';

/** Where a test host sees the workload. */
export const MOUNT = '/mnt/work';
export const PACKAGES = ['nginx', 'cron', 'curl', 'sudo', 'openssh-server'];
const USERS = ['deploy', 'app'];
const SERVICES = ['nginx', 'cron', 'ssh'];
const UPSTREAMS = times(8, (n) => ({ address: `192.0.2.${n + 1}`, weight: (n % 4) + 1 }));

/** Paths on the host. */
interface State {
  readonly folders: string[];
  readonly templates: string[];
  readonly copies: string[];
  readonly lines: string[];
}

/** Each language's way to repeat a line for each upstream, and to print a value. */
function siteTemplate(each: string, end: string, member: (name: string) => string, n: string, host: string): string {
  const upstream = `${each}\n  server ${member('address')} weight=${member('weight')};\n${end}\n`;
  return `upstream pool${n} {\n${upstream}}\nserver {\n  server_name ${host};\n  location / { proxy_pass http://pool${n}; }\n}\n`;
}

function ansible(state: State): Tree {
  const task = (module: string, args: object, more = ''): string =>
    `    - name: Manage ${Object.values(args)[0]}\n      ${module}:\n${Object.entries(args)
      .map(([key, value]) => `        ${key}: ${JSON.stringify(value)}\n`)
      .join('')}${more}`;
  const file = { owner: 'root', group: 'root', mode: '0644' };
  const tasks = [
    ...PACKAGES.map((name) => task('apt', { name })),
    ...USERS.map((name) => task('user', { name, shell: '/bin/bash' })),
    ...state.folders.map((path) => task('file', { path, state: 'directory', ...file, mode: '0755' })),
    ...state.templates.map((dest, n) =>
      task('template', { dest, src: 'site.j2', ...file }, `      vars: { n: ${n} }\n      notify: Manage nginx\n`),
    ),
    ...state.copies.map((dest, n) => task('copy', { dest, src: `page${n}`, ...file })),
    ...state.lines.map((path) => task('lineinfile', { path, regexp: '^MODE=', line: 'MODE=live', create: true })),
    ...SERVICES.map((name) => task('systemd', { name, state: 'started', enabled: true })),
  ];
  const handler = task('systemd', { name: 'nginx', state: 'reloaded' });
  const member = (name: string): string => `{{ u.${name} }}`;
  return {
    'site.yml': `- hosts: all\n  vars:\n    upstreams: ${JSON.stringify(UPSTREAMS)}\n  tasks:\n${tasks.join('')}  handlers:\n${handler}`,
    'site.j2': siteTemplate(
      '{% for u in upstreams %}',
      '{% endfor %}',
      member,
      '{{ n }}',
      '{{ ansible_facts.hostname }}',
    ),
  };
}

/** Puppet has no line resource of its own, so it manages those one-line files whole. */
function puppet(state: State): Tree {
  const file = (path: string, what: string): string =>
    `file { '${path}': ${what}, owner => root, group => root, mode => '0644' }`;
  const resources = [
    `$upstreams = ${JSON.stringify(UPSTREAMS).replaceAll(':', ' => ')}`,
    ...PACKAGES.map((name) => `package { '${name}': ensure => installed }`),
    ...USERS.map((name) => `user { '${name}': ensure => present, shell => '/bin/bash' }`),
    ...state.folders.map((path) => file(path, 'ensure => directory')),
    ...state.templates.map((path, n) =>
      file(path, `content => epp('${MOUNT}/site.epp', { n => ${n} }), notify => Service['nginx']`),
    ),
    ...state.copies.map((path, n) => file(path, `source => '${MOUNT}/files/page${n}'`)),
    ...state.lines.map((path) => file(path, 'content => "MODE=live\\n"')),
    ...SERVICES.map((name) => `service { '${name}': ensure => running, enable => true }`),
  ];
  const member = (name: string): string => `<%= $u['${name}'] %>`;
  const host = "<%= $facts['networking']['hostname'] %>";
  return {
    'site.pp': resources.join('\n'),
    'site.epp': siteTemplate('<% $::upstreams.each |$u| { -%>', '<% } -%>', member, '<%= $n %>', host),
  };
}

function cfengine(state: State): Tree {
  const perms = (mode: string): string => `perms => mog("${mode}", "root", "root")`;
  const data = (n: number): string => JSON.stringify({ n, host: '$(sys.uqhost)', upstreams: UPSTREAMS });
  const mustache = `template_method => "mustache", edit_template => "${MOUNT}/site.mustache"`;
  const policy = [
    'body common control { bundlesequence => {"site"}; inputs => {"/usr/share/cfengine3/masterfiles/lib/stdlib.cf"}; }',
    'bundle agent site {\npackages:',
    ...PACKAGES.map((name) => `"${name}" policy => "present", package_module => apt_get;`),
    'users:',
    ...USERS.map((name) => `"${name}" policy => "present", shell => "/bin/bash";`),
    'files:',
    ...state.folders.map((path) => `"${path}/." create => "true", ${perms('755')};`),
    ...state.templates.map(
      (path, n) =>
        `"${path}" create => "true", ${perms('644')}, ${mustache}, template_data => parsejson('${data(n)}');`,
    ),
    ...state.copies.map((path, n) => `"${path}" copy_from => local_dcp("${MOUNT}/files/page${n}"), ${perms('644')};`),
    ...state.lines.map((path) => `"${path}" create => "true", edit_line => replace_or_add("MODE=.*", "MODE=live");`),
    'services:',
    ...SERVICES.map((name) => `"${name}" service_policy => "start";`),
    '}\n',
  ];
  return {
    'site.cf': policy.join('\n'),
    'site.mustache': siteTemplate('{{#upstreams}}', '{{/upstreams}}', (name) => `{{${name}}}`, '{{n}}', '{{host}}'),
  };
}

/** One web host in three languages: 5 packages, 2 users, 3 services, and 90 folders and files for each unit of scale. */
export function workload(scale: number): Tree {
  const folders = times(15 * scale, (n) => `/srv/app${n}`);
  const spread = (count: number, name: string): string[] =>
    times(count * scale, (n) => `${folders[n % folders.length]}/${name}${n}`);
  const state = { folders, templates: spread(40, 'site'), copies: spread(20, 'page'), lines: spread(15, 'env') };
  const pages = state.copies.map((path, n) => [`files/page${n}`, lines(200, (line) => `Line ${line} of ${path}`)]);
  return { ...Object.fromEntries(pages), ...ansible(state), ...puppet(state), ...cfengine(state) };
}

who: world
greeting: "hi {{ who }}"
broken: "{{ nothing }}"
qz_1: [1]
qz_2: [2]
qm_1: { a: 1, l: [1] }
qm_2: { b: 2, l: [2] }
day: 2024-02-29
moment: 2024-02-29T10:20:30.5+02:00
lines: "one\ntwo\n\nfour\n"
nl: "\n"
long: The quick brown fox jumps over the lazy dog and keeps on running through the forest until the night falls on it, and then some more after that
strings:
  [
    "",
    " ",
    "a ",
    " a",
    "yes",
    "No",
    "y",
    "~",
    "null",
    "1",
    "1.0",
    "1e3",
    "1.0e+3",
    "0o7",
    "017",
    "08",
    "0x1F",
    "1_000",
    "1:30",
    "2024-01-01",
    "=",
    "<<",
    "-",
    "- a",
    "-a",
    "? a",
    "?a",
    "a: b",
    "a:b",
    "a:",
    "a #b",
    "a#b",
    "#a",
    "a,b",
    "[a",
    "a]",
    "{a",
    "*a",
    "&a",
    "!a",
    "|",
    ">",
    "'a",
    "a'b",
    '"a',
    "%a",
    "@a",
    "`a",
    "---",
    "... a",
    "a\tb",
    "é",
    "日本",
    "😀",
    "\e[0m",
    "a\\b",
    "a\rb",
    "\x85",
    "\u00a0",
    "\ufeff",
    "\u2028",
    ".inf",
    ".",
    "http://x/y?z=1",
    "a\nb",
    "a\n",
    "\na",
    "a \nb",
    "a\n b",
    "a\n\n",
    "a\n\nb",
  ]
nested:
  {
    name: web,
    ports: [80, 443],
    tls: { enabled: true, ratio: 1.0, none: null, empty: [], blank: {} },
    items: [{ a: 1, b: [1, [2, 3]] }, [x, y], z],
  }
users:
  - { name: ann, groups: [wheel, adm], db: { hosts: [h1, h2] }, age: 30 }
  - { name: bob, groups: [], db: { hosts: [h3] }, age: 25 }
  - { name: cy, age: 30 }
addresses:
  [
    192.24.2.1,
    host.fqdn,
    "::1",
    "",
    192.168.32.0/24,
    "fe80::100/10",
    true,
    0,
    "42540766412265424405338506004571095040/64",
    10.0.0.5/8,
    127.0.0.1,
    224.0.0.1,
    169.254.1.1,
    "2001:db8:32c:faad::/64",
    "2a00:1450::5/48",
    8.8.8.8/32,
    10.1.1.1/31,
    10.1.1.255/24,
    10.0.0.0/255.255.0.0,
    "::ffff:1.2.3.4",
    3232235777,
  ]

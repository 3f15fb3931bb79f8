/** Seeded templates that are mostly well typed, so that most of them get past their first operator. */

export const VARIABLES = `
word: nginx
host: Web-01.Example.org
csv: a,b,,c
pad: "  a b\\t c \\n"
uni: "caf\\u00e9 \\U0001F680 \\u00df\\u0130"
quoted: it's "x" <b>&amp;</b>
prose: "Some well-known text, see www.example.org (or me@example.com).\\n\\n  It has two--three lines of rather ordinary words.\\n"
num: "42"
n: 7
neg: -3
big: 9007199254740993
half: 2.5
one: 1.0
t: true
f: false
nil: null
ports: [80, 443, 8080]
pkgs: [vim, curl, Git, curl]
mixed: [1, a, true, null, 2.0]
nested: [[1, 2], [3, [4]], []]
pairs: [[a, 1], [b, 2]]
cfg: {port: 22, host: db1, tls: true, opt: null}
codes: {503: busy, 404: gone, 200: ok}
deep: {a: {b: [1, {c: d}], k: 1}, z: 2.5}
users: [{name: zoe, uid: 3, team: ops, admin: true}, {name: al, uid: 1, team: dev}, {name: Bo, uid: 2, team: ops, admin: false}]
url: "http://{{ host }}:{{ n + 1 }}/x?y=1"
lazy: {port: "{{ ports[1] }}", names: "{{ users | map(attribute='name') }}"}
`;

/** In a rule, a capital letter after $ stands for an expression of that kind, and <a;b> for one of a and b. */
const LEAVES = {
  I: '0;1;2;3;5;10;-1;-2;n;neg;big;255;1_000;0x1f;0o17;cfg.port;ports[0];lazy.port;ports.1',
  K: '0;1;2;3;4;-1;-2;8;12',
  F: '0.0;0.5;1.5;half;one;-0.25;2.675;1e3;1e16;1.5e-7;0.1;123456.789;deep.z;-2.5',
  S: String.raw`word;host;csv;pad;uni;quoted;prose;num;url;'';' ';'a';'.';',';'0';'-7';'3.9';'1e2';' 12 ';'0x1F';'1_0';'nan';'True';'a\nb';'\\d';"x'y";'A b-c';'/etc/a.b.conf';cfg['host'];users[0].name`,
  B: 't;f;true;False;cfg.tls',
  L: "ports;pkgs;mixed;nested;pairs;users;[];[3, 1, 2];['b', 'A', 'a'];[0.1, 0.2, 0.3];(1, 2);('a',);range(4);lazy.names",
  D: "cfg;codes;deep;lazy;{};users[0];{'b': 1, 'A': 2, 'a': 0};{1: 'x', 1.0: 'y', true: 'z'}",
  A: 'nil;none;nope;cfg.nope;nope.a.b;ports[9];omit',
};

const LANGUAGE = {
  I: [
    '($I <+;-;*;//;%> $I)',
    '($I ** $K)',
    '$I <+;-;*;//;%> $I <+;-;*> $I',
    '(-$I)',
    '($B + $I)',
    '($<S;L;D> | <length;count>)',
    '($<S;F;A;I> | int)',
    '($S | int($I, <2;8;16;0>))',
    '($I | abs)',
    '($I | round($K))',
    '$S.<find;rfind;count;index>($S)',
    '$S.<find;rfind;count>($S, $K<;, $K>)',
    '$L.<count;index>($A)',
    '($S | wordcount)',
    '([$I, $I] | <sum;min;max>)',
    "(users | sum(attribute='uid', start=$I))",
    '$I.bit_length()',
  ],
  F: [
    '($<F;I> <+;-;*;/;//;%> $F)',
    '($I / $I)',
    '($F ** $K)',
    '($<S;I;A> | float)',
    '($F | round<;($K)>)',
    "($<F;I> | round($K, <'ceil';'floor'>))",
    '($F | abs)',
    '([$F, $F, $I, $F] | <sum;min;max>)',
    '(-$F)',
  ],
  S: [
    '($A ~ $A)',
    '($S + $S)',
    '($S * $K)',
    '$S[<$K;>:<$K;><;:$K>]',
    '$S[$K]',
    '($A | <string;lower;upper;trim;title;capitalize;pprint;urlencode>)',
    "(($A | <tojson;tojson(2);e;forceescape;safe>) ~ '')",
    '($S | <title;striptags;reverse;first;last;urlize;urlize(9, true)>)',
    '($S | center($K + 9))',
    '($S | indent(<$K;$S><;, $B;, $B, $B>))',
    '($S | replace($S, $A<;, $K>))',
    '($S | trim($S))',
    '($S | truncate($K + 5<;, $B;, $B, $S, 0>))',
    '($S | wordwrap($K + 4<;, $B;, break_on_hyphens=false;, wrapstring=$S>))',
    '($<L;D;S> | join<;($S)>)',
    "(users | join($S, attribute=<'name';'uid';'admin'>))",
    '($<I;F> | filesizeformat<;(true)>)',
    '($D | <xmlattr;urlencode>)',
    '$S.<lower;upper;title;capitalize;swapcase;casefold;strip;lstrip;rstrip;expandtabs>()',
    '$S.<strip;lstrip;rstrip;removeprefix;removesuffix>($S)',
    '$S.replace($S, $S<;, $K>)',
    "$S.<center;ljust;rjust>($K + 7<;, '*'>)",
    '$S.zfill($K + 3)',
    '$S.join($<L;S;D>)',
    "('%<;-;0;+; ;#;+0><;7;12><;.0;.3><d;s;r;x;X;o;e;f;g;G;i>|' % $<I;F;I;F;A>)",
    "('%s=%<s;r;a;5s>%%' % ($A, $A))",
    "('%(port)05d %(host)s' % $D)",
    "('%s-%.2f' | format($A, $<F;I>))",
    "'{:<;*^;0=;_\\x3e; \\x3c><;+; ><;#><;0><;9;14><;,;_><;;.0;.2;.12><;;d;f;e;g;%;x;b;E>}'.format($<I;F>)",
    "'{:<;*^;\\x3e><;9><;.2><;s>}'.format($<S;A>)",
    "'{1}{0!r}{{}}{k}'.format($A, $A, k=$A)",
    "'{0[port]:{1}}'.format(cfg, $K)",
    '($S if $B else $S)',
  ],
  B: [
    '($A <==;!=> $A)',
    '($<I;F> <LT;LE;GT;GE;==> $<I;F;B>)',
    '($S <LT;GE> $S)',
    '($L <LT;GE;==> $L)',
    '($I LT $I LE $I)',
    '($A <in;not in> $<L;D;S>)',
    '(not $A)',
    '($A is <;not ><defined;undefined;none;string;number;integer;float;boolean;mapping;sequence;iterable;true;false;lower;upper;callable>)',
    '($<I;F> is <odd;even;divisibleby 3;divisibleby($I)>)',
    '($A is <eq;ne;lt;ge;in>($A))',
    '$S.<isdigit;isalpha;isalnum;isspace;islower;isupper;istitle;isnumeric;isdecimal;isascii;isidentifier;isprintable>()',
    '$S.<startswith;endswith>(<$S;($S, $S);$S, $K;$S, $K, $K>)',
    '($B <and;or> not $B <and;or> $B)',
  ],
  L: [
    '[$A, $A]',
    '($A, $A)',
    '($L + $L)',
    '($L * $K)',
    '$L[<$K;>:<$K;><;:$K>]',
    '($<L;D;S> | <list;sort;sort(true);sort(case_sensitive=true)>)',
    '($<L;D> | reverse)',
    "(users | sort(attribute=<'name';'team,uid';'admin'>, reverse=$B))",
    '($L | <batch;slice>($K<;, $A>))',
    "($L | map(<'string';'int';'upper';'length';'default', 1;'first';'replace', 'u', $S>))",
    "($L | map(attribute=<'name';'admin';0;'0';'a.b'><;, default=$A>) | list)",
    "($L | <select;reject><;('odd');('string');('gt', $A);('in', $L);('==', $A);('none')>)",
    "(users | <selectattr;rejectattr>(<'admin';'admin', 'defined';'team', 'eq', 'ops';'uid', 'ge', $I>))",
    '$D.<keys;values;items>()',
    "($D | <items;dictsort;dictsort(true);dictsort(by='value');dictsort(reverse=true)>)",
    '$S.<split;rsplit>(<;$S;$S, $K;none, $K;maxsplit=1>)',
    '$S.splitlines(<;true>)',
    '$S.<partition;rpartition>($S)',
    'range($K<;, $K;, $K, $K>)',
  ],
  D: ['{$<S;I>: $A, $<S;I;B>: $A}', 'dict(<$D;pairs;$L>, k=$A)', 'dict(**$D)', '$D.copy()'],
  A: [
    '($A <and;or> $A)',
    '($A if $A else $A)',
    '($A | <default;d>($A<;, true>))',
    '$<L;D>[$<K;S>]',
    '$D.<port;a;name;nope>',
    '$D.get($<S;I><;, $A>)',
    '($<L;D> | <first;last;min;max;sum>)',
    "(users | <min;max>(attribute=<'name';'uid'>))",
    '($A <+;-;*;/;%> $A)',
  ],
};

const ANSIBLE = {
  I: ['($S | human_to_bytes)', '($I | random(seed=$<S;I>))'],
  F: ['($<I;F> | <log;root;pow(2);log(10)>)'],
  S: [
    '($A | <to_json;to_nice_json;to_yaml;to_nice_yaml;quote;b64encode;md5;sha1;checksum;to_uuid>)',
    '($S | <basename;dirname;regex_escape;comment;normpath;urldecode;b64encode | b64decode>)',
    "($S | hash('sha256'))",
    "($S | regex_replace($R, <'';'-';'[\\\\g\\x3c0\\x3e]';'\\\\1';'$&\\\\n'><;, ignorecase=true;, multiline=true;, count=1>))",
    '($<I;F> | human_readable)',
    '([$S, $S] | path_join)',
  ],
  B: [
    '($A | bool)',
    '($A is <truthy;falsy>)',
    '($S is <match;search>($R<;, ignorecase=true;, multiline=true>))',
    "($S is regex($R, match_type='fullmatch'))",
    "($S is version($S, <'lt';'ge';'eq'>))",
    '($L is <subset;superset>($L))',
    '($L is contains($A))',
    '($L is <any;all>)',
  ],
  L: [
    '($L | <flatten;flatten(1);unique>)',
    '($L | <zip;zip_longest;product>($L))',
    '($L | <union;intersect;difference;symmetric_difference>($L) | map("string") | sort(case_sensitive=true))',
    '($D | dict2items)',
    '($S | regex_findall($R<;, multiline=true;, ignorecase=true>))',
    '($S | <split;split($S);splitext>)',
    "(users | groupby(<'team';'admin', default=false>))",
    '($L | shuffle(seed=word ~ $S))',
    '($L | <combinations;permutations>(2))',
    "([$<S;K>] | map('extract', $<D;L>) | list)",
    "query(<'list';'items';'together';'indexed_items'>, $L, $L)",
  ],
  D: [
    '($D | combine($D<;, recursive=true>))',
    '($D | dict2items | items2dict)',
    "(users | rekey_on_member(<'name';'uid'>))",
    '($D | <to_json | from_json;to_yaml | from_yaml>)',
  ],
  A: [
    '($A | ternary($A, $A<;, $A>))',
    '($A | mandatory)',
    '($S | regex_search($R))',
    '($S | <from_json;from_yaml>)',
    '($L | random(seed=word ~ $S))',
  ],
};

const REGEX_PARTS =
  String.raw`a;.;\w;\W;\d;\s;\S;[a-f];[^\W\d];[]\-.];(\w);(?P<x>[a-z]+);(?:e|x);(?i:W);é;\.;{;(a)|b;(?>\w+)`.split(';');
const REGEX_PLACES = String.raw`;;;;^;$;\b;\B;\A;\Z;(?=\w);(?<!a)`.split(';');

const SIGNS = ['', '', '', '-', '+'];
const STATEMENTS = [
  'text ',
  '\n',
  '  ',
  '\n\n  ',
  '{{<;-> $A <;->}}',
  '{{ x | default(0) }}',
  '{#<;-;+> note <;-;+>#}',
  '{% raw <;->%} {{ x }}\n {%<;-;+> endraw %}',
  '[[ if $A ]]$T<;[[ elif $B ]]$T><;[[ else ]]$T>[[ endif ]]',
  '[[ for x in $<L;D;S><; if x; if x is string> ]]$T{{ loop.<index;revindex0;first;last;length;cycle(1, 2);changed(x);previtem | d;nextitem | d> }}<;[[ else ]]$T>[[ endfor ]]',
  '[[ for x, y in <pairs;$D.items();$L> ]]{{ y }}$T[[ endfor ]]',
  '[[ for x in nested recursive ]]{{ loop.depth }}{{ loop(x) if x is iterable else x }}[[ endfor ]]',
  '[[ set x = $A ]]',
  '[[ set x<; | upper; | trim | length> ]]$T[[ endset ]]',
  '[[ with x = $A ]]$T[[ endwith ]]',
  '[[ filter <upper;trim;indent(2);string | length> ]]$T[[ endfilter ]]',
  '[[ macro m(x, y=$A) ]]$T{{ y }}<;{{ varargs }};{{ kwargs }}>[[ endmacro ]]{{ m(<;$A;$A, $A;y=$A;1, 2, 3;1, z=2>) }}',
  '[[ macro c() ]]({{ caller($A) }})[[ endmacro ]][[ call(x) c() ]]$T[[ endcall ]]',
  '[[ set ns = namespace(v=$I) ]][[ for i in ports if ns.v LT 100 ]][[ set ns.v = ns.v + i ]][[ endfor ]]{{ ns.v }}',
  '[[ set l = $L | list ]]{{ l.<append($A);extend($L);insert($K, $A);pop();pop($K);remove($A);reverse();sort();sort(reverse=true);clear()> }}{{ l }}',
  "[[ set d = $D ]]{{ d.<update($D);update(a=$A);pop('port');pop($S, $A);setdefault($S, $A);popitem();clear()> }}{{ d }}",
];

export const FAMILIES = ['language', 'statements', 'ansible'];

function randomSource(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

export function generate(family, seed, count) {
  const below = randomSource(seed);
  const pick = (items) => items[below(items.length)];
  const regex = () => {
    const parts = Array.from(
      { length: 1 + below(2) },
      () => pick(REGEX_PLACES) + pick(REGEX_PARTS) + pick(['', '', '+', '*', '?', '{,2}', '+?']),
    );
    return `'${(pick(['', '', '', '(?i)', '(?s)', '(?m)']) + parts.join('') + pick(REGEX_PLACES)).replaceAll('\\', '\\\\')}'`;
  };
  const fill = (rule, depth) =>
    rule
      .replace(/<([^<>]*)>/g, (_, choices) => pick(choices.split(';')))
      .replaceAll('[[ ', () => `{%${pick(SIGNS)} `)
      .replaceAll(' ]]', () => ` ${pick(SIGNS)}%}`)
      .replace(/\b[LG][TE]\b/g, (name) => ({ LT: '<', LE: '<=', GT: '>', GE: '>=' })[name])
      .replace(/\$([A-Z])/g, (_, kind) => make(kind, depth - 1));
  function make(wanted, depth, isRoot = false) {
    if (wanted === 'R') return regex();
    if (wanted === 'T')
      return Array.from({ length: 1 + below(3) }, () =>
        fill(pick(depth > 0 ? STATEMENTS : STATEMENTS.slice(0, 8)), depth),
      ).join('');
    const isLoose = wanted === 'A' || (wanted !== 'K' && below(40) === 0);
    const kind = isLoose ? pick([...'IFSSSBLLDA']) : wanted;
    if (kind === 'K' || (!isRoot && (depth <= 0 || below(3) === 0))) return pick(LEAVES[kind].split(';'));
    return fill(pick((family === 'ansible' && (isRoot || below(2)) ? ANSIBLE : LANGUAGE)[kind]), depth);
  }
  return Array.from({ length: count }, () => {
    if (family !== 'statements') return `{% set r = ${make('A', 1 + below(3), true)} %}={{ [r] | string }}`;
    return `${pick(['', '', '#jinja2: lstrip_blocks: True\n', '#jinja2: trim_blocks: False\n'])}=${make('T', 2)}`;
  });
}

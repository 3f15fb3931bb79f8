reads: true
given: echo old > f; mkdir d
project:
  templates/site.j2: "{% if true %}

    \  {% set n = 2 %}

    é {{ n * 2 }}

    {% endif %}\n"
  templates/marks.j2: "[% if true %]<< 1 + 1 >> {{ kept }}[% endif %][# gone #]\n"
  templates/run.j2: "#!/bin/sh\n"
  templates/bad.j2: "{{ nowhere }}\n"
cases:
  - name: renders
    args: {src: site.j2, dest: "{{ dir }}/f", backup: true, mode: 0640}
  - name: into a folder
    args: {src: site.j2, dest: "{{ dir }}/d"}
  - name: into a new folder
    args: {src: site.j2, dest: "{{ dir }}/n/"}
  - name: no folder
    args: {src: site.j2, dest: "{{ dir }}/n/f"}
  - name: block options
    args: {src: site.j2, dest: "{{ dir }}/n", trim_blocks: false, lstrip_blocks: true}
  - name: line ends
    args: {src: site.j2, dest: "{{ dir }}/n", newline_sequence: '\r\n'}
  - name: real line ends
    args: {src: site.j2, dest: "{{ dir }}/n", newline_sequence: "\r\n"}
  - name: an encoding
    args: {src: site.j2, dest: "{{ dir }}/n", output_encoding: iso-8859-1}
    ignore: [diff]
  - name: UTF-16
    args: {src: site.j2, dest: "{{ dir }}/n", output_encoding: utf-16}
  - name: other marks
    args:
      src: marks.j2
      dest: "{{ dir }}/n"
      block_start_string: "[%"
      block_end_string: "%]"
      variable_start_string: "<<"
      variable_end_string: ">>"
      comment_start_string: "[#"
      comment_end_string: "#]"
  - name: preserves a mode
    args: {src: run.j2, dest: "{{ dir }}/n", mode: preserve}
  - name: not by force
    args: {src: site.j2, dest: "{{ dir }}/f", force: false}
  - name: an undefined variable
    args: {src: bad.j2, dest: "{{ dir }}/f"}
    says: "'nowhere' is undefined"
  - name: a state
    args: {src: site.j2, dest: "{{ dir }}/f", state: absent}
  - name: as a user
    given: chown ana .
    args: {src: site.j2, dest: "{{ dir }}/n"}
    task: {become: true, become_user: ana}
  - name: an undefined variable as a user
    args: {src: bad.j2, dest: /tmp/n}
    task: {become: true, become_user: ana}
    says: "'nowhere' is undefined"

given: printf 'a\nb\n' > f; printf 'a\nc\n' > g; echo z > h
project:
  {
    files/f.patch: "--- a/f

      +++ b/f

      @@ -1,2 +1,2 @@

      \ a

      -b

      +c\n"
  }
cases:
  - name: a file
    reads: true
    args: {src: f.patch, dest: "{{ dir }}/f"}
  - name: a folder
    reads: true
    args: {src: "{{ project }}/files/f.patch", remote_src: true, basedir: "{{ dir }}", strip: 1, backup: true}
  - name: takes it back
    reads: true
    args: {src: f.patch, dest: "{{ dir }}/g", state: absent}
  - name: does not fit
    args: {src: f.patch, dest: "{{ dir }}/h"}
    ignore: [state]

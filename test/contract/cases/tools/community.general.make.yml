given: |
  printf 'out:\n\techo "$(WORD)" > out\nother:\n\ttouch other\nbad:\n\tfalse\n' > Makefile
  printf 'own:\n\ttouch own\n' > own.mk
cases:
  - name: makes the first target
    args: {chdir: '{{ dir }}'}
  - name: takes targets, parameters and jobs
    args: {chdir: '{{ dir }}', targets: [out, other], params: {WORD: two words, N: 1}, jobs: 2}
  - name: takes a file
    args: {chdir: '{{ dir }}', target: own, file: own.mk}
  - name: fails with the recipe
    args: {chdir: '{{ dir }}', target: bad}

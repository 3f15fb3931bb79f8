#!/bin/sh
# npm runs this after 'npm ci', before 'npm pack', and in its own clone when it installs from a git URL.
set -e

# With --global, npm does not install the build's tools in its clone.
test -d node_modules || npm ci --no-global --include=dev --ignore-scripts
npm run build

# It also swaps the global package's folder for a link to that clone, which it later deletes.
installed=$npm_config_global_prefix/lib/node_modules/towline
case $PWD in */_cacache/tmp/git-clone*) ;; *) exit 0 ;; esac
if [ -L "$installed" ] && [ "$installed" -ef . ]; then
  rm "$installed"
  mkdir "$installed"
fi

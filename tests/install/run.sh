#!/usr/bin/env bash
# Checks what an existing build installs. Usage: run.sh BUILD prefix|deb|completion
set -euo pipefail
# shellcheck source=tests/install/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/checks.sh"
build=$1
desk=$(mktemp -d)
trap 'rm -rf "$desk"' EXIT
cd "$desk"
unset DESTDIR GRAMARYE_PLUGIN_PATH

needs() {
  for tool; do
    command -v "$tool" >/dev/null && continue
    echo "SKIPPED: the $check test, since $tool is not installed"
    exit 77
  done
}

check_prefix() {
  local moved="$desk/moved here"
  cmake --install "$build" --prefix "$desk/first" >/dev/null
  mv first "$moved"
  check_program "$moved/bin/gramarye" "$moved"
  check_embedding "$moved/bin/gramarye" "$moved/share/gramarye/examples" "-DCMAKE_PREFIX_PATH=$moved"
  ! grep -rF -e "$build" -e "$desk/first" "$moved/lib/cmake" || fail "the CMake package has a fixed path"
  ! nm -DC --defined-only "$moved/lib/libgramarye.so" |
    grep -vE ' gramarye::(Job::|Result::|version|write_file|BadInput)' || fail "the library exports too much"
  # Otherwise the plugins above may have come from the build.
  rm "$moved/lib/gramarye/plugins/taxonomy.so"
  ! (check_program "$moved/bin/gramarye" "$moved") 2>/dev/null || fail "a plugin came from elsewhere"
}

check_deb() {
  needs dpkg-deb dpkg-shlibdeps file
  cpack --config "$build/CPackConfig.cmake" -B . >/dev/null
  for library in libfmt libhwy libcsv zlib1g libstdc++; do
    prints "$library" dpkg-deb --field gramarye_*.deb Depends
  done
  ! dpkg-deb --field gramarye_*.deb Depends | grep -E 'mpi|-dev' || fail "the package asks too much"
  prints 'libgramarye 0 gramarye (>=' dpkg-deb --info gramarye_*.deb shlibs
  dpkg-deb --extract gramarye_*.deb .
  check_program usr/bin/gramarye usr
  ls usr/{include/gramarye/gramarye.hpp,lib/libgramarye.so,lib/cmake/gramarye/gramaryeConfig.cmake} \
    usr/share/{bash-completion/completions/gramarye,gramarye/grammars/rr_dnf.gram} >/dev/null
}

# What each shell offers for the last of some words.
bash_offers() {
  # shellcheck source=/dev/null
  source "$build/completion/gramarye"
  COMP_WORDS=(gramarye "$@") COMP_CWORD=$#
  _gramarye gramarye "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

fish_offers() { fish --no-config -c "source '$build/completion/gramarye.fish'; complete -C 'gramarye $*'"; }

# zsh completes only at a terminal, where Tab is followed by a key that shows the line and leaves.
zsh_offers() {
  zsh -f -c 'zmodload zsh/zpty; zpty shell zsh -f -i
    zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; bindkey -e"
    zpty -w shell "show() { print -r -- \$BUFFER >offers; exit }; zle -N show; bindkey ^T show"
    zpty -w -n shell "gramarye $2"$'"'\\t\\C-T'"'
    zpty -r shell >/dev/null; cat offers' zsh "$build/completion" "$*"
}

check_completion() {
  needs zsh fish
  touch table.csv
  for shell in bash zsh fish; do
    prints infer "${shell}_offers" inf
    prints rr_dnf "${shell}_offers" infer rr_d
    prints table.csv "${shell}_offers" infer rr_dnf tab
    prints --tolerance "${shell}_offers" infer --tol
    prints tempering "${shell}_offers" infer --engine te
  done
}

check=$2
"check_$check"

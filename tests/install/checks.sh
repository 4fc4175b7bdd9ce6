# shellcheck shell=bash
# What an installed Gramarye must do, for tests/install/run.sh and scripts/check-install.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# prints TEXT COMMAND...
prints() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2}: $output"
  [[ $output == *"$1"* ]] || fail "${*:2} did not print '$1', but: $output"
}

# check_program PROGRAM PREFIX: a preset and a shipped plugin, on the prefix's own examples;
# and the notices of what is compiled in.
check_program() {
  local examples=$2/share/gramarye/examples
  prints 'x.f3 == 0' "$1" infer rr_dnf "$examples/medin_schaffer_1978.csv" --steps 5000
  prints 'is_a(x.kind, "dalmatian")' "$1" infer "$examples"/taxonomy/{words.gram,three_dalmatians.csv}
  for library in Boost cereal CLI11 nlohmann-json Random123 Vega; do
    prints "$library" cat "$2/share/doc/gramarye/copyright"
  done
}

# check_embedding PROGRAM EXAMPLES CMAKE_OPTION...: builds examples/embed in ./embed, and runs the
# program and the plugin that it makes.
check_embedding() {
  cmake -S "$2/embed" -B embed "${@:3}" >/dev/null
  cmake --build embed --parallel "${JOBS:-1}" >/dev/null
  prints $'best rule: x.colour == "red"\nred cone: yes' embed/embed
  prints 'digit_sum(x.n) == 7' "$1" infer "$2"/plugin/{digits.gram,numbers.csv} --plugin embed/digits.so
}

#!/usr/bin/env bash
# usage: translate.sh WAVETANK FOLDER PROGRAM...
# Leaves each program's PTX in FOLDER, and fails unless it has an entry for every kernel.
set -uo pipefail
wavetank=$1 folder=$2
rm -rf "$folder" && mkdir -p "$folder" || exit 2

translate() {
  local program=$1 module=$folder/${1##*/}.ptx listing expected status kernels entries
  # Some programs hold an unsupported instruction on purpose, for which every form of `inspect` exits with 1.
  listing=$("$wavetank" inspect "$program")
  expected=$?
  "$wavetank" inspect --emit ptx "$program" >"$module"
  status=$?
  kernels=$(awk '/^gfx90a/ { print $2; exit }' <<<"$listing")
  entries=$(grep -cE '^(\.visible +)?\.entry ' "$module")
  ((expected <= 1 && status == expected && entries == ${kernels:-0})) && return
  echo "FAILED $program: status $status, and $entries entries for ${kernels:-0} kernels"
  return 1
}

failures=0
for program in "${@:3}"; do translate "$program" || ((++failures)); done
((failures == 0)) && grep -qE '\.entry ' "$folder"/*.ptx

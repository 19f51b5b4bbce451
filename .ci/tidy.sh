#!/usr/bin/env bash
# usage: tidy.sh CLANG-TIDY BUILD JOBS SOURCE...
# Nearly all of clang-tidy's time goes to the headers that sources share, so it reads a batch of them as one.
# The sources that fail in a batch are read again alone, since their private names may only have clashed.
set -euo pipefail
tidy=$1 build=$2 jobs=$3
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
export tidy build scratch
batch_size=16

# Prints lines of sources that are in one target and have the same macros and include paths. Those that
# CMake already compiles as one are given as its file.
batches() {
  realpath -- "$@" | awk -v size=$batch_size '
    NR == FNR { wanted[$0]; next }
    $1 == "\"command\":" {
      key = ""
      for (i = 2; i <= NF; ++i) {
        if ($i ~ /^-[DUI]/ || $(i - 1) == "-isystem") key = key " " $i
        if ($(i - 1) == "-o") key = key " " substr($i, 1, index($i, ".dir/"))
      }
    }
    $1 == "\"file\":" {
      split($0, quoted, "\"")
      if (quoted[4] ~ /\/Unity\//) {
        while ((getline line <quoted[4]) > 0) {
          split(line, included, "\"")
          if (!(included[2] in wanted)) continue
          delete wanted[included[2]]
          batch[quoted[4]] = "\t" quoted[4]
        }
      }
      if (!(quoted[4] in wanted)) next
      delete wanted[quoted[4]]
      number = count[key]++
      key = key " " int(number / size)
      batch[key] = batch[key] "\t" quoted[4]
    }
    END {
      for (key in batch) print substr(batch[key], 2)
      for (file in wanted) print file
    }' - "$build/compile_commands.json"
}

check() {
  local others=$scratch/$$.h source output status=0 blamed=() rest=()
  for source in "${@:2}"; do echo "#include \"$source\" // NOLINT(bugprone-suspicious-include)"; done >"$others"
  output=$("$tidy" -p "$build" --quiet "--extra-arg=-include$others" "$1" 2>&1) && return
  if (($# == 1)); then
    sed -E '/^[0-9]+ warnings? generated\.$/d' <<<"$output"
    return 1
  fi
  for source in "$@"; do
    if grep -F ': error: ' <<<"$output" | grep -F "$source:" >/dev/null; then blamed+=("$source"); else rest+=("$source"); fi
  done
  # Then the error is in a header.
  if ((${#blamed[@]} == 0)); then blamed=("$@") rest=(); fi
  for source in "${blamed[@]}"; do check "$source" || status=1; done
  if ((${#rest[@]} > 0)); then check "${rest[@]}" || status=1; fi
  return $status
}
export -f check

(($# > 3)) || exit 0
# The longest first, so that the jobs end together.
# shellcheck disable=SC2016
batches "${@:4}" | awk -F '\t' '{ print NF "\t" $0 }' | sort -rn | cut -f 2- |
  xargs -r -d '\n' -n 1 -P "$jobs" bash -c 'IFS=$(printf "\t") read -r -a batch <<<"$0"; check "${batch[@]}"'

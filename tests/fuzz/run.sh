#!/usr/bin/env bash
# usage: run.sh FOLDER SECONDS [TARGET]
# Runs FOLDER/tests/fuzz/fuzzer on each target of FOLDER/seeds in turn, and prints a line for each. The corpus
# grows from run to run.
set -euo pipefail
cd "$1"
seconds=$2 status=0
if (($# > 2)); then targets=("$3"); else mapfile -t targets < <(ls seeds); fi
[[ -d seeds/${targets[0]} ]] || { echo "the targets are: $(cd seeds && echo ./* | sed 's|\./||g')" >&2 && exit 2; }
export UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=handle_abort=1:malloc_context_size=2:quarantine_size_mb=64
# Some targets write each input to a file.
[[ ! -w /dev/shm ]] || export TMPDIR=/dev/shm
TIMEFORMAT='cpu %U %S'
printf '%-16s %10s %6s %6s %8s\n' target executions edges new 'CPU (s)'
for target in "${targets[@]}"; do
  mkdir -p "corpus/$target" logs faults
  log=logs/$target.txt verdict=
  { time FUZZ_TARGET=$target tests/fuzz/fuzzer -max_total_time="$seconds" -rss_limit_mb=2048 -timeout=20 \
    -print_final_stats=1 -artifact_prefix="faults/$target-" "corpus/$target" "seeds/$target"; } >"$log" 2>&1 ||
    verdict="FAILED: see $PWD/$log" status=1
  awk -v target="$target" -v verdict="$verdict" '
    /^#[0-9]+/ && $3 == "cov:" { edges = $4; if ($2 == "INITED") first = edges }
    /^cpu / { cpu = $2 + $3 }
    /^stat::number_of_executed_units/ { executions = $2 }
    END { printf "%-16s %10d %6d %6d %8d %s\n", target, executions, edges, edges - first, cpu, verdict }' "$log"
done
exit $status

#!/usr/bin/env bash
# Runs one of rocRAND's test programs, given as a command, without its tests of MT19937 unless MT19937=1: each
# generator of that kind takes over half a minute of CPU time to start.
set -euo pipefail
[[ ${MT19937:-0} != 1 ]] || exec "$@"
slow=$("$@" --gtest_list_tests | awk '
  /^[^ ]/ { suite = $1; is_slow = tolower($0) ~ /mt19937/ }
  /^ / && (is_slow || tolower($0) ~ /mt19937| 407(,|$)/) { printf "%s%s:", suite, $1 }')
exec "$@" "--gtest_filter=-$slow"

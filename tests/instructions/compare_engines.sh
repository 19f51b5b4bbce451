#!/usr/bin/env bash
# usage: WAVETANK_ENGINE=NAME compare_engines.sh WAVETANK ROWS
# An approximate instruction may be off by a little, but by the same as in the interpreter: `auto` mixes engines.
set -euo pipefail
wavetank=$1 rows=$2

# A card has reciprocals of its own. Their rows hold them to their stated error.
own='^$'
[[ $WAVETANK_ENGINE != nvidia ]] || own=' v_(rcp|rsq)_'

digests() {
  "$wavetank" run --engine "$1" -- "$rows" --digests | grep -Ev "$own"
}

interpreted=$(digests interp)
compiled=$(digests "$WAVETANK_ENGINE")
diff <(echo "$interpreted") <(echo "$compiled")

#!/usr/bin/env bash
# usage: assemble.sh FOLDER
# Has NVIDIA's assembler read the modules that translate.sh left, or tells ctest to skip that.
set -uo pipefail
if ! ptxas=$(PATH=$PATH:/usr/local/cuda/bin command -v ptxas); then
  echo "ptxas is not installed"
  exit 77
fi

# A case and its fixed twin often have the same kernels.
modules=$(grep -lE '\.entry ' "$1"/*.ptx | xargs -d '\n' sha1sum | sort | uniq -w 40 | cut -c 43-) || exit 2
xargs -d '\n' -n 1 "$ptxas" -arch=sm_90 -O0 -o /dev/null <<<"$modules"

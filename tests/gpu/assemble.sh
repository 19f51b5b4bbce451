#!/usr/bin/env bash
# usage: assemble.sh FOLDER
# Has NVIDIA's assembler read the modules that translate.sh left, or tells ctest to skip that.
set -uo pipefail
if ! ptxas=$(PATH=$PATH:/usr/local/cuda/bin command -v ptxas); then
  echo "ptxas is not installed"
  exit 77
fi
cd "$1" || exit 2

# A case and its fixed twin often have the same kernels.
modules=$(grep -lE '\.entry ' -- *.ptx | xargs -d '\n' sha1sum | sort | uniq -w 40 | cut -c 43-) || exit 2

# Machine code for all of the -O0 programs would take longer than the rest of CI. Unless ASSEMBLE_ALL is set,
# only one gets that far; for the others a virtual target stops ptxas after its checks of syntax and types.
status=0
while IFS= read -r module; do
  target=sm_90
  if [[ $module == *-O0.ptx && $module != clean-event-chain-* && -z ${ASSEMBLE_ALL:-} ]]; then target=compute_90; fi
  "$ptxas" -arch=$target -O0 -o /dev/null "$module" || status=1
done <<<"$modules"
exit $status

#!/usr/bin/env bash
# usage: check-portable.sh FOLDER...
# Fails, naming each cause, if a program or library in the folders needs more than RHEL 8 has: glibc 2.28 and the
# libgcc_s of GCC 8.
set -euo pipefail
mapfile -t files < <(find "$@" -type f)
own=$(find "$@" -printf '%f\n')

problems_of() {
  objdump -p "$1" | awk -v own="$own" '
    BEGIN { split(own, names, "\n"); for (i in names) ours[names[i]] }
    $1 == "NEEDED" && !($2 in ours) && $2 !~ /^(lib(c|m|dl|rt|pthread|gcc_s)|ld-linux-x86-64)\.so/ { print "needs " $2 }
    $1 ~ /^R(UN)?PATH$/ && $2 != "$ORIGIN" { print "looks for libraries in " $2 }
    $NF ~ /^GLIBC_[A-Z]/ { print "needs " $NF }'
  objdump -T "$1" | awk '
    match($0, /(GLIBC|GCC)_[0-9.]+/) {
      split(substr($0, RSTART, RLENGTH), part, /[_.]/)
      if (part[1] == "GCC" ? part[2] > 7 : part[2] * 1000 + part[3] > 2028) print "needs " $NF " of " substr($0, RSTART, RLENGTH)
    }'
}

status=0 checked=0
for file in "${files[@]}"; do
  cmp -s -n 4 "$file" <(printf '\177ELF') || continue
  checked=$((checked + 1))
  problems=$(problems_of "$file")
  [[ -n $problems ]] || continue
  while read -r problem; do echo "$file $problem" >&2; done <<<"$problems"
  status=1
done
((checked > 0)) || { echo "there is no program or library in $*" >&2 && exit 1; }
((status != 0)) || echo "$checked programs and libraries need only glibc 2.28"
exit $status

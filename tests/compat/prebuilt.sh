#!/usr/bin/env bash
# Runs a program with the libraries that fetch.sh left in FOLDER for PART. They need a newer C library, and so its loader.
set -euo pipefail
(($# >= 3)) || {
  echo "usage: prebuilt.sh FOLDER PART PROGRAM [ARGUMENT...]" >&2
  exit 2
}
system=$1/system/usr/lib/x86_64-linux-gnu
exec "$system/ld-linux-x86-64.so.2" --library-path "$system:$1/$2/usr/lib/x86_64-linux-gnu" "${@:3}"

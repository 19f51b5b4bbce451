#!/usr/bin/env bash
# usage: pack.sh BUILD PACK
# Gathers what a GPU machine needs to run wavetank, its tests and its benchmark:
#   run-on-gpu           runs them
#   bin, lib/wavetank    wavetank, without the CPU engine's compiler
#   lib/system           the libraries that it needs beyond the C and C++ run-times
#   tests.tar.gz         the test programs, laid out as in BUILD, with their sources and libraries
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(cd "$1" && pwd)
pack=$2

# Every distribution has these, and wavetank stands in for HIP.
left_out='^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|amdhip64))\.so'

fail() {
  echo "pack: $*" >&2
  exit 2
}

# Copies a system library and all that it needs into a folder.
add_library() {
  local name=$1 folder=$2 path
  [[ ! $name =~ $left_out && ! -e $folder/$name && ! -e $pack/lib/system/$name ]] || return 0
  [[ ! $name =~ ^lib(LLVM|clang) ]] || fail "a packed file needs $name, which is too large to carry"
  path=$(awk -v name="$name" '$1 == name && /x86-64/ { print $NF; exit }' <<<"$system_libraries")
  [[ -n $path ]] || fail "cannot find $name"
  cp -L "$path" "$folder/$name"
  add_needs "$folder" "$path"
}

add_needs() {
  local folder=$1 name
  for name in $(readelf -d "${@:2}" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u); do
    [[ -n $(find "$pack" -name "$name") ]] || add_library "$name" "$folder"
  done
}

# The build's paths become relative ones, and the repository's move under source/.
relocate() {
  local line
  while IFS= read -r line; do
    line=${line//"$build"/.}
    printf '%s\n' "${line//"$root"/./source}"
  done
}

pack_product() {
  mkdir -p "$pack/bin" "$pack/lib/wavetank" "$pack/lib/system"
  cp "$build/bin/wavetank" "$pack/bin"
  cp -P "$build"/lib/wavetank/*.so* "$pack/lib/wavetank"
  add_needs "$pack/lib/system" "$pack/bin/wavetank" "$pack"/lib/wavetank/*
  add_library libdw.so.1 "$pack/lib/system" # loaded when a source line is first needed
}

pack_tests() {
  local staged=$pack/staged file copy programs
  mkdir -p "$staged/lib/tests"
  while IFS= read -r file; do
    [[ ($file == "$build"/* || $file == "$root"/*) && $file != "$build/bin/wavetank" && ! -d $file ]] || continue
    copy=$staged/$(relocate <<<"$file")
    mkdir -p "${copy%/*}"
    cp "$file" "$copy"
  done <"$build/card-files.list"
  relocate <"$build/card-tests.list" >"$staged/tests.list"
  mapfile -t programs < <(find "$staged" -type f -perm -u+x)
  add_needs "$staged/lib/tests" "${programs[@]}"
  tar -C "$staged" -czf "$pack/tests.tar.gz" .
  rm -r "$staged"
}

if [[ -e $pack && ! -e $pack/run-on-gpu && -n $(ls -A "$pack") ]]; then fail "$pack is neither empty nor a pack"; fi
system_libraries=$(PATH=$PATH:/sbin ldconfig -p)
mkdir -p "$pack"
rm -rf "${pack:?}"/{bin,lib,staged,tests.tar.gz}
cp "$root/tests/gpu/run-on-gpu" "$pack"
pack_product
pack_tests
echo "$pack holds $(du -sm "$pack" | cut -f1) MiB; copy it to the GPU machine and start run-on-gpu there"

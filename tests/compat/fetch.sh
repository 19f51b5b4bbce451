#!/usr/bin/env bash
# Unpacks today's ROCm, from Debian's newer suites, into FOLDER/PART. Installs nothing, and keeps what is there.
set -euo pipefail
(($# >= 2)) || {
  echo "usage: fetch.sh FOLDER hip6|hip7|system|rocrand|rocblas..." >&2
  exit 2
}
folder=$(realpath -m "$1")
apt=(-qq -o "Dir::Etc::SourceList=$folder/apt/sources.list" -o Dir::Etc::SourceParts=- -o Acquire::Languages=none
  -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt/cache" -o APT::Sandbox::User=root)

fail() {
  echo "fetch.sh: $*" >&2
  exit 2
}

read_suites() {
  [[ -z ${suites_read:-} ]] || return 0
  local mirror suite
  # shellcheck disable=SC2016 # apt expands this
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [[ -n $mirror ]] || fail "apt knows no Debian mirror; run apt-get update"
  mkdir -p "$folder/apt/lists/partial" "$folder/apt/cache"
  for suite in trixie sid experimental; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$folder/apt/sources.list"
  apt-get "${apt[@]}" update
  suites_read=1
}

# Unpacks packages into the current folder, each from whichever suite has a version that begins with RELEASE.
unpack() {
  local release=$1 package version
  read_suites
  for package in "${@:2}"; do
    version=$(apt-cache "${apt[@]:1}" madison "$package" | awk -v release="$release" \
      'index($3, release) == 1 && !found++ { print $3 }')
    [[ -n $version ]] || fail "Debian's suites no longer have $package $release"
    echo "fetch.sh: $package $version" >&2
    apt-get "${apt[@]}" download "$package=$version"
    dpkg -x "$package"_*.deb .
    rm "$package"_*.deb
  done
}

# Each HIP gets its device libraries where ROCm itself has them, so that clang's --rocm-path finds them.
fetch_hip6() {
  unpack 6. libamdhip64-dev libamdhip64-6 libhiprtc6 libhiprtc-builtins6
  # Debian has none of this release that clang 19 can read.
  command -v micromamba >/dev/null || fail "HIP 6's device libraries need micromamba in PATH"
  micromamba create -q -y -p "$PWD/conda" -c conda-forge rocm-device-libs=6.4
  ln -s ../conda/lib/amdgcn usr/amdgcn
}

fetch_hip7() {
  unpack 7. libamdhip64-dev libamdhip64-7 libhiprtc7 libhiprtc-builtins7 rocm-device-libs-22
  ln -s lib/llvm-22/lib/clang/22/amdgcn usr/amdgcn
}

# The prebuilt libraries need these to be newer than Debian 12's.
fetch_system() {
  read_suites
  apt-get "${apt[@]}" download {libc6,libstdc++6,libgcc-s1}/trixie
  find . -name '*.deb' -exec dpkg -x {} . \; -delete
}

fetch_rocrand() { unpack 6. librocrand1 librocrand1-tests; }

fetch_rocblas() { unpack 7. librocblas5 librocblas-dev libroctx64-4; }

for part in "${@:2}"; do
  [[ $(type -t "fetch_$part") == function ]] || fail "there is no part named $part"
  [[ ! -d $folder/$part ]] || continue
  rm -rf "$folder/$part.partial"
  mkdir -p "$folder/$part.partial"
  cd "$folder/$part.partial"
  "fetch_$part"
  mv "$folder/$part.partial" "$folder/$part"
done

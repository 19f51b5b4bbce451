#!/usr/bin/env bash
# usage: tarball.sh TOOLCHAIN BUILD JOBS
# Builds the tarball that needs only glibc 2.28, with conda-forge's compiler, and leaves it in BUILD.
set -euo pipefail
toolchain=$(realpath -m "$1") build=$(realpath -m "$2") jobs=$3
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
compiler=$toolchain/bin/x86_64-conda-linux-gnu
# These end up within the programs, so their licences go with them.
linked=(llvmdev=19 fmt=9.1 cli11=2.3 nlohmann_json xxhash zlib zstd-static)

fetch_toolchain() {
  [[ ! -e $toolchain/ready ]] || return 0
  micromamba create -y -p "$toolchain" --override-channels -c conda-forge gxx_linux-64=13 sysroot_linux-64=2.28 \
    elfutils opencl-headers "${linked[@]}"
  # Or else all that it links would look for libraries in its folder.
  sed -i 's/%{!static:-rpath [^}]*}//' "$("$compiler-gcc" -print-file-name=specs)"
  # The linker then takes the static forms.
  rm "$toolchain"/lib/lib{z,zstd}.so
  local package record folder
  for package in "${linked[@]%=*}"; do
    record=("$toolchain/conda-meta/$package"-[0-9]*.json)
    folder=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "${record[0]}")
    mkdir -p "$toolchain/licenses/$package"
    cp -r "$folder/info/licenses/." "$toolchain/licenses/$package"
  done
  touch "$toolchain/ready"
}

# conda-forge lacks Zydis. Debian's needs nothing of the C library that is newer than glibc 2.14.
bundle_zydis() {
  local library
  library=$(cc -print-file-name=libZydis.so)
  zydis=$build/lib/wavetank/$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
  mkdir -p "$build/lib/wavetank" "$toolchain/licenses/zydis"
  cp -Lp "$library" "$zydis"
  cp -rp /usr/include/{Zydis,Zycore} "$toolchain/include"
  cp /usr/share/doc/libzydis-dev/copyright "$toolchain/licenses/zydis"
}

fetch_toolchain
bundle_zydis
# libstdc++ is linked in, since the program may have loaded an older one before wavetank's libraries. -lgcc gives
# the helpers that an old libgcc_s lacks.
env -u CPPFLAGS CFLAGS= CXXFLAGS="-isystem '$toolchain/include'" \
  LDFLAGS="-L'$toolchain/lib' -static-libstdc++ -Wl,--as-needed,--gc-sections" \
  cmake -S "$here/.." -B "$build" -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER="$compiler-gcc" \
  -DCMAKE_CXX_COMPILER="$compiler-g++" -DCMAKE_CXX_STANDARD_LIBRARIES="-lpthread -ldl -lrt -lgcc" \
  -DCMAKE_PREFIX_PATH="$toolchain" -DCCACHE=OFF -Dfmt_DIR="$here/static-fmt" -DZYDIS_LIBRARY="$zydis" \
  -DLLVM_CONFIG="$toolchain/bin/llvm-config" -DWAVETANK_STATIC_LLVM=ON -DWAVETANK_TESTS=OFF -DWAVETANK_PRECOMPILE=ON \
  -DWAVETANK_LICENSES="$toolchain/licenses"
ninja -C "$build" -j "$jobs" -k 0
"$here/check-portable.sh" "$build/bin" "$build/lib/wavetank"
(cd "$build" && cpack -G TGZ)

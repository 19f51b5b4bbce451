#!/usr/bin/env bash
# usage: test.sh install|deb BUILD
#        test.sh tarball BUILD FILE
# Unpacks or installs wavetank away from the checkout, moves it, and uses it there. BUILD has the test programs.
set -euo pipefail
way=$1 build=$(realpath "$2")
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/moved (with spaces)"
export XDG_CACHE_HOME=$scratch/cache

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

case $way in
  install)
    cmake --install "$build" --prefix "$scratch/first place" >/dev/null
    mv "$scratch/first place" "$prefix"
    ;;
  deb)
    cpack --config "$build/CPackConfig.cmake" -G DEB -B "$scratch"
    needs=$(dpkg-deb --field "$scratch"/*.deb Depends)
    [[ $needs == *libdw1* && $needs == *libllvm19* && $needs == *libfmt* ]] || fail "the dependencies are incomplete: $needs"
    dpkg-deb --extract "$scratch"/*.deb "$scratch/root"
    mv "$scratch/root/usr" "$prefix"
    ;;
  tarball)
    mkdir "$prefix"
    tar -xf "$3" -C "$prefix" --strip-components=1
    ;;
  *) fail "no such way: $way" ;;
esac

cd "$scratch"
for file in 'man/man1/wavetank.1*' bash-completion/completions/wavetank 'zsh/*/_wavetank' 'fish/*/wavetank.fish' \
  doc/wavetank/docs/usage.md; do
  [[ -n $(find "$prefix/share" -path "*/share/$file" -size +1) ]] || fail "share/$file is missing"
done
! find "$prefix/bin" "$prefix/lib/wavetank" -type f -exec objdump -p {} + 2>/dev/null | grep "PATH .*$build" ||
  fail "it looks for libraries in the build"
! "$prefix/bin/wavetank" doctor | grep -F "$build" || fail "it uses the build"
"$prefix/bin/wavetank" doctor

status=0
"$prefix/bin/wavetank" check --engine cpu "$build/tests/cli/traced-O2" 2>errors || status=$?
[[ $status == 66 ]] || fail "check gave $status: $(<errors)"
grep -E '^ +allocated .*traced.hip:[0-9]+ in main' errors || fail "the finding lacks its line: $(<errors)"

cp -r "$here/project" "tiny project"
cmake -S "tiny project" -B "tiny build 100%" -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH="$prefix"
cd "tiny build 100%"
cmake --build . --target check-right
grep '"findings": \[\]' check-right.json || fail "the right test has findings"
! cmake --build . --target wavetank-check >output 2>&1 || fail "the overruns passed: $(<output)"
grep '2 tests failed out of 3' output || fail "$(<output)"
grep '"uri": "fill.c"' wavetank-check.sarif || fail "SARIF does not name the file from the top of the sources"
"$prefix/bin/wavetank" report wavetank-check.html | grep 'out-of-bounds.*(2 times)' || fail "the findings were not merged"

if [[ $way == install ]]; then
  cmake -S "$here/hip-project" -B "$scratch/hip build" -G Ninja --toolchain "$prefix/lib/cmake/wavetank/debian-hip.cmake" \
    -DCMAKE_HIP_FLAGS=-O2
  cmake --build "$scratch/hip build"
  "$prefix/bin/wavetank" run "$scratch/hip build/mandelbrot" | grep PASS || fail "CMake's HIP language built a wrong program"
fi

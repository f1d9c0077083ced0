#!/usr/bin/env bash
# The Debian package, unpacked elsewhere: its program, man page, completion and CMake package.
#
#   install_test.sh BUILD_FOLDER
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'echo "FAILED: $BASH_COMMAND"' ERR

cpack --config "$1/CPackConfig.cmake" -B "$folder" -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd >/dev/null
cd "$folder"
[[ $(dpkg-deb --field gpubmc_*.deb Depends) == clang-19,*libc6* ]]
dpkg-deb --extract gpubmc_*.deb root
prefix=$folder/root/usr

gzip -dc "$prefix/share/man/man1/gpubmc.1.gz" >page
grep -qF '\-\-shard' page

# shellcheck source=/dev/null
source "$prefix/share/bash-completion/completions/gpubmc"
completed() {
  COMP_WORDS=(gpubmc "$@") COMP_CWORD=$# COMPREPLY=()
  _gpubmc || true
  echo "${COMPREPLY[*]}"
}
[[ $(completed su) == suite ]]
[[ $(completed check a.cu --gri) == --grid ]]
[[ $(completed check --model s) == 'src11 sc' ]]

mkdir user
cp "$prefix/share/doc/gpubmc/examples/mailbox.cu" user
sed 's/=> data-race/=> verified/' user/mailbox.cu >user/wrong.cu
cat >user/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(user NONE)
enable_testing()
find_package(gpubmc 0.1 REQUIRED)
gpubmc_add_test(NAME right PATHS mailbox.cu SHARDS 2 OPTIONS --timeout 100)
gpubmc_add_test(NAME wrong PATHS wrong.cu)
set_tests_properties(wrong PROPERTIES WILL_FAIL ON)
END
cmake -S user -B user/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
ctest --test-dir user/build --output-on-failure | tee log
grep -q '0 tests failed out of 3' log

#!/usr/bin/env bash
# What a team does with a scan: its formats, its cache, a baseline, and the lines for a suite.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"
export GPUBMC_CUDA_PATH=none GPUBMC_CACHE_DIR=$folder/cache
unset GPUBMC_NO_CACHE

# reads FILE XPATH TEXT [OPTION]
reads() { [[ $(xmllint --nonet "${@:4}" --xpath "string($2)" "$1" 2>/dev/null) == *"$3"* ]]; }
write_kernels() {
  cat <<'END'
__device__ int exchange(int* s) {
  s[threadIdx.x] = 1;
  return s[threadIdx.x + 1];
}
__global__ void first(int* p) { __shared__ int s[5]; p[threadIdx.x] = exchange(s); }
__global__ void second(int* p) { __shared__ int s[5]; p[threadIdx.x] = exchange(s); }
template <int N> __global__ void good(int* p) { p[threadIdx.x * N] = 1; }
void run(int* p) { first<<<1, 4>>>(p); second<<<1, 4>>>(p); good<2><<<1, 4>>>(p); }
END
}

mkdir odd
# shellcheck disable=SC2016
name='odd/a,"b" <i>&lt;$(touch ran)'\'' é.cu'
write_kernels >"$name"
gives 1 '1 verified, 0 conditional, 2 violation' scan odd --junit junit.xml --html pages
expect "one finding for one pair of lines" test "$(grep -c 'error: data race' out)" -eq 1
gpubmc() { "$gpubmc" "$@"; }
eval "$(sed -n '/^verified/{n;s/^ *repeat: *//p}' out)" >repeated
expect "a shell takes the command as it is shown" grep -q '^verified' repeated
expect "and runs nothing else" test ! -e ran
expect "JUnit has the name" reads junit.xml //testcase/@file "$name"
expect "JUnit has the failures" reads junit.xml /testsuites/@failures 2
expect "the index has the name" reads pages/index.html //table "$name" --html
expect "and no markup of it" test "$(cat pages/* | grep -c '<i>')" -eq 0
page=pages/$(xmllint --html --xpath 'string(//ul//a/@href)' pages/index.html 2>/dev/null)
expect "it leads to the report, in which code is code" reads "$page" //section/h2/code 's[' --html
expect "and no backtick shows" test "$(cat pages/* | grep -c '`')" -eq 0
gives 1 '"version": "2.1.0"' scan odd --format sarif
expect "SARIF has the finding once, at a URI" holds '[.runs[0].results[].locations[0].physicalLocation.artifactLocation.uri] ==
  ["odd/a%2C%22b%22%20%3Ci%3E%26lt%3B%24%28touch%20ran%29%27%20%C3%A9.cu"]'
gives 1 '"schema"' scan odd --format json
# shellcheck disable=SC2016
expect "JSON has the name" holds --arg name "$name" 'all(.kernels[]; .file == $name and .commands[0][0] == $name)'
mv "$name" $'odd/\e[2J\n.cu'
gives 1 2J scan odd --verbose
expect "no escape reaches the terminal" test "$(cat out err | grep -c $'\e')" -eq 0
eval "$(sed -n 's/^ *repeat: *//p' out | tail -n 1)" >repeated
expect "a shell takes that name too" grep -q '^verified' repeated
echo mine >pages/index.html
gives 2 'not a page that gpubmc wrote' scan odd --html pages
expect "a user's page stays" grep -qx mine pages/index.html

mkdir project
write_kernels >project/k.cu
gives 1 '"cached": false' scan project --format json
cp out baseline.json
gives 1 '"cached": true' scan project --format json
# shellcheck disable=SC2016
expect "the cache gives the same" holds --slurpfile first baseline.json \
  'def rows: [.kernels[] | del(.seconds, .cached)]; rows == ($first[0] | rows) and all(.kernels[]; .cached)'
for option in --no-cache --allow-early-exit; do
  gives 1 '"schema"' scan project --format json --filter good --filter first $option
  expect "$option takes no earlier result" holds 'any(.kernels[]; .cached) | not'
done
find cache -type f -exec truncate -s -3 {} +
gives 1 '"cached": false' scan project --format json --filter first
sed -i '2s|$| // gpubmc-ignore: data-race it is harmless|' project/k.cu
gives 0 '1 verified' scan project --filter first
write_kernels >project/k.cu
gives 1 '1 violation' scan project --filter first
echo 'data-race k.cu it is harmless' >accepted
gives 0 '1 verified' scan project --filter first --suppressions accepted
echo 'hang k.cu it is harmless' >accepted
gives 1 '1 violation' scan project --filter first --suppressions accepted
for _ in 1 2; do gives 3 '"cached": false' scan project --filter good --timeout 0.000001 --format json; done

mkdir elsewhere
{ printf '\n\n' && write_kernels; } >elsewhere/k.cu
gives 0 '0 new since the baseline' scan elsewhere --baseline baseline.json
{ printf '\n\n' && write_kernels; } >project/k.cu
gives 1 'k.cu:4' scan project
sed -i 's/p\[threadIdx.x \* N\] = 1/__shared__ int t[5]; t[threadIdx.x] = N; p[threadIdx.x] = t[threadIdx.x + 1]/' elsewhere/k.cu
gives 1 '1 new since the baseline' scan elsewhere --baseline baseline.json
expect "only what is new is shown" test "$(grep -c 'first\|second' out)" -eq 0
echo '{"schema": 1, "verdict": "verified"}' >other.json
gives 2 'other.json is not what' scan project --baseline other.json

mkdir -p suite/{src,include}
echo '#define UNUSED' >suite/include/config.h
printf '#include "config.h"\n%s' "$(write_kernels)" >suite/src/k.cu
cp suite/src/k.cu original
gives 1 '=> verified' scan suite --emit
expect "printing leaves the file alone" cmp original suite/src/k.cu
gives 1 ' added, 0 there already' scan suite --emit --in-place
expect "the lines are only added" cmp -n "$(wc -c <original)" original suite/src/k.cu
gives 1 'k.cu: 0 added' scan suite --emit --in-place
cd suite/src || exit
gives 0 ' 0 failed' suite .

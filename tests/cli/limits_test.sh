#!/usr/bin/env bash
# The limits of docs/limits.md, and that time, memory and signals end every phase with a whole report.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"

# repeated COUNT TEXT
repeated() { yes -- "$2" | head -n "$1" | tr -d '\n'; }

echo '__global__ void k(int* out) { *out = 1; }' >small.cu
gives 2 'more than 16777216 threads' check small.cu --grid 65536 --block 1024 --engine smt
gives 1 'data race' check small.cu --grid 65536 --block 1024
gives 2 'at most 65535 blocks along y' check small.cu --grid 65536,65536
gives 1 'data race' check small.cu --grid 16384 --block 1024
truncate --size 65M large.cu
gives 2 'larger than the limit of 64 MiB' check large.cu
truncate --size 2M large.litmus
gives 2 'at most 1 MiB' check large.litmus
echo "int x = $(repeated 300 '(') 1 $(repeated 300 ')');" >nested.c
gives 2 'nesting level exceeded maximum of 256' check nested.c
printf '; "{\n@x = global %s i32' "$(repeated 100000 '{')" >nested.ll
gives 2 'nested.ll:2: brackets are nested more than 256 deep' check nested.ll
echo 'struct S { char a[1 << 28]; }; __global__ void k(S* s) {}' >wide.cu
gives 2 'too large to list' check wide.cu --arg s=1
cat >recursive.cu <<'END'
__device__ int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }
__global__ void k(int n) { assert(depth(n) == n); }
END
for engine in smt dpor; do
  gives 0 verified check recursive.cu --block 1 --arg n=1900 --engine $engine
  gives 3 'recursive.cu:1: calls ' check recursive.cu --block 1 --arg n=2100 --engine $engine
done

# Inputs on which one phase never ends. Reading a pipe that nobody writes to holds clang, or the reader of litmus tests.
mkfifo silent.h silent.litmus
printf '// gpubmc: => verified\n#include "silent.h"\n' >in_clang.cu
echo '__global__ void k(unsigned a, unsigned b) { assert(1ull * a * b != 0x7fffffffffffffe7); }' >in_z3.cu
echo '__global__ void k(int* last) { atomicExch(last, threadIdx.x); }' >in_dpor.cu
echo '__global__ void k(int* out) { for (long i = 0; i >= 0; ++i) out[64 * i + threadIdx.x] = i; }' >growing.cu
phases=('check in_z3.cu --block 1 --engine smt' 'check in_dpor.cu --block 24 --arg last=0 --engine dpor'
  'repair in_z3.cu --block 1')

gives 3 '"reason": "the time limit' check in_clang.cu --timeout 0.2 --format json
gives 3 '"reason": "the time limit' check silent.litmus --timeout 0.1 --format json --html page.html
expect "an overrun still writes the page" grep -q '<h1>inconclusive: the time limit' page.html
for phase in "${phases[@]}"; do
  read -ra words <<<"$phase"
  gives 3 'the time limit of 1 s' "${words[@]}" --timeout 1 --format json
  expect "the report of $phase is whole" holds '.verdict == "inconclusive" and .stats'
done
expect "the report of a repair has its own fields" holds '.edits == [] and .cost == null'

for level in {1..12}; do echo "#define A$level $(repeated 10 " A$((level - 1))")"; done >macros.c
printf '#define SAME(x) x\nSAME(A12)\n' >>macros.c
gives 3 'the memory limit of 300 MB was reached in ' check macros.c --memory-limit 300 --timeout 60
for engine in smt dpor; do
  gives 3 'the memory limit of 150 MB' check growing.cu --block 64 --engine $engine --no-reduce --memory-limit 150
done
# A table of all these threads is one allocation of twice the limit.
echo '__global__ void k(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }' >many.cu
gives 3 'the memory limit of 150 MB' check many.cu --grid 16384 --block 1024 --engine dpor --memory-limit 150 --format json
expect "the peak is near the limit" holds '.stats.counts["peak megabytes"] | . != null and . < 220'

# A job in the background would ignore SIGINT.
start() { env --default-signal "$gpubmc" "$@" --format json >out 2>/dev/null & }
# Each signal goes twice, as from `timeout`.
interrupt() {
  kill "-$1" $!
  sleep 0.002
  kill "-$1" $! 2>/dev/null
  wait $!
  expect "$1 makes $2 inconclusive" test $? -eq 3
  expect "$1 gets a report from $2" holds '[.. | .reason? // empty] | any(endswith("the check was interrupted"))'
}
for signal in INT TERM; do
  for command in check repair suite compare; do
    start $command in_clang.cu
    exec {writer}>silent.h
    interrupt $signal $command
    expect "no clang is left after $signal to $command" test -z "$(echo 1>&"$writer" && echo it reads)" 2>/dev/null
    exec {writer}>&-
  done
done
for phase in "${phases[@]}"; do
  read -ra words <<<"$phase"
  start "${words[@]}"
  # The time of clang is not gpubmc's own, so half a second of that is spent in the engine.
  while read -ra status <"/proc/$!/stat" && ((status[13] < 50)); do sleep 0.05; done
  interrupt INT "$phase"
done

#!/usr/bin/env bash
# Shards under GNU parallel, as docs/ci.md has them, and each part of gpubmc that has threads, with several of them.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"
cp -r "$examples" kernels

export PARALLEL_HOME=$folder
seq 3 | parallel --quote "$gpubmc" suite kernels --quiet --jobs 2 --shard {}/3 --junit shard-{}.xml >out
expect "every shard passes" test $? -eq 0
expect "every shard has cases" test "$(grep -c '^[1-9][0-9]* passed, 0 failed' out)" -eq 3
gives 0 mailbox.cu suite kernels --list
places() { grep -o "$1"'kernels/[a-z_.]*:[0-9]*' | sed "s/$1//" | sort; }
expect "each case is in one shard" diff <(places '^' <out) <(cat shard-*.xml | places ' name="')

cat >exchange.cu <<'END'
__device__ int last, seen;
__global__ void k() {
  if (atomicExch(&last, threadIdx.x + 1) == BAD) seen = 1;
  if (threadIdx.x == 0) seen = 2;
}
END
gives 0 '"executions": 5040' check exchange.cu --block 7 -DBAD=9 --engine dpor --jobs 4 --format json
for engine in dpor auto both; do
  gives 1 'data race' check exchange.cu --block 6 -DBAD=3 --engine $engine --jobs 4 --all
done
gives 3 'time limit' check exchange.cu --block 24 -DBAD=99 --engine dpor --jobs 4 --timeout 1
gives 0 'repaired: 1 edit' repair kernels/mailbox.cu --grid 2 --jobs 4
printf '__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n' >two_sides.cu
gives 0 verified check two_sides.cu --jobs 4

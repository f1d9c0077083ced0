#!/usr/bin/env bash
# What --resident reports, at real sizes and through each command, and the note that stands in for it.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"

cat >waits.cu <<'EOF'
#include <cooperative_groups.h>
__device__ unsigned turn, tickets, flags[64];
__global__ void meet() {
  if (threadIdx.x == 0) {
    atomicAdd(&turn, 1);
    while (atomicAdd(&turn, 0) < gridDim.x) {}
  }
  __syncthreads();
}
__device__ void take_turn(unsigned mine) {
  while (atomicAdd(&turn, 0) != mine) {}
  atomicAdd(&turn, 1);
}
__global__ void by_index() { if (threadIdx.x == 0) take_turn(blockIdx.x); }
__global__ void by_ticket() { if (threadIdx.x == 0) take_turn(atomicAdd(&tickets, 1)); }
__global__ void counts_itself() {
  if (threadIdx.x != 0) return;
  atomicAdd(&turn, 1);
  while (blockIdx.x == gridDim.x - 1 && atomicAdd(&turn, 0) < gridDim.x) {}
}
__global__ void never() { while (atomicAdd(&turn, 0) == 0) {} }
__global__ void within_block() {
  if (threadIdx.x == 0) atomicExch(&flags[blockIdx.x], 1);
  else while (atomicAdd(&flags[blockIdx.x], 0) == 0) {}
}
__global__ void retries() {
  unsigned old = 0, assumed;
  do {
    assumed = old;
    old = atomicCAS(&turn, assumed, assumed + 1);
  } while (old != assumed);
}
__global__ void cooperates() {
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0) take_turn(blockIdx.x);
}
__global__ void fill(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
void launch() { meet<<<3, 2>>>(); }
EOF

gives 1 'block 0 to block 131 hold all 132 places' check waits.cu --kernel meet --grid 256 --block 256 --resident 132
expect "the blocks that never start are named" grep -q "block 132 to block 255 of the launch's 256 can never start" out
gives 1 'hang' check waits.cu --kernel by_index --grid 500 --block 32 --resident 8 --format json
expect "the places come first, then the flag" holds '[.findings[0].why[].code] == ["not-resident", "never-written"]'
expect "it needs the limit to hang" holds '.notes == []'
gives 1 'also hangs with all blocks resident' check waits.cu --kernel never --grid 3 --block 1 --resident 2
gives 0 'at most that many blocks' check waits.cu --kernel by_ticket --grid 12 --block 32 --resident 4
gives 0 'engine: summary' check waits.cu --kernel fill --grid 65536 --block 1024 --resident 132
gives 3 'cannot be launched' check waits.cu --kernel cooperates --grid 3 --block 2 --resident 2
for engine in smt dpor; do
  gives 1 "engine: $engine" check waits.cu --kernel by_index --grid 3 --block 2 --resident 2 --engine $engine --no-reduce=probe
done

# has_note KERNEL BLOCKS
has_note() {
  gives 0 'verified' check waits.cu --kernel "$1" --grid "$2" --block 2 "${@:3}"
  grep -q 'needs them resident together.*--resident N' out
}
lacks_note() { ! has_note "$@"; }
expect "a grid barrier has the note" has_note meet 3
expect "a chain has the note" has_note by_index 3
expect "so has a block that waits for a count which it has added to" has_note counts_itself 3
expect "one block waits for no other" lacks_note meet 1
expect "a wait within a block has no note" lacks_note within_block 3
expect "a retry is no wait" lacks_note retries 2
expect "a cooperative launch has no note" lacks_note cooperates 3
expect "the flag replaces the note" lacks_note meet 3 --resident 3

sed -n '2,9p;$p' waits.cu >meet.cu
gives 0 'verified' scan meet.cu
gives 1 'hang' scan meet.cu --resident 2
gives 0 'verified' scan meet.cu --resident 3
gives 1 'a hang at waits.cu:6' repair waits.cu --kernel meet --grid 3 --block 2 --resident 2
gives 0 'hang' compare waits.cu --kernel meet --grid 3 --block 2 --resident 2

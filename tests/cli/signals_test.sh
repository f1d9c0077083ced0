#!/usr/bin/env bash
# The causes of a race name the signal that was meant to order it, and the fence that was meant for that signal.
# shellcheck disable=SC2016  # The backticks are the report's.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"

cat >signals.cu <<'EOF'
#define FENCE(n) if (FENCES >> n & 1) __threadfence()
__device__ unsigned sums[2], count, flag;
__device__ int data;
__global__ void gather(unsigned* out) {
  atomicAdd(&sums[threadIdx.x], 1);
  if (threadIdx.x == 1) FENCE(0);
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    FENCE(1);
    is_last = atomicAdd(&count, 1) == gridDim.x - 1;
    FENCE(2);
  }
  if (__syncthreads_or(is_last) && threadIdx.x == 1) {
    FENCE(3);
    *out = sums[1];
  }
}
__global__ void send(int* out) {
  if (blockIdx.x == 0) {
    FENCE(0);
    data = 1;
    FENCE(1);
    atomicExch(&flag, 1);
    FENCE(2);
  } else {
    FENCE(3);
    if (atomicAdd(&flag, 0) == 0) return;
    FENCE(4);
    *out = data;
  }
}
__global__ void reset() {
  FENCE(0);
  if (atomicAdd(&count, 1) == gridDim.x - 1) count = 0;
}
EOF

# blames KERNEL THREADS FENCES "CODE@LINE ..."
blames() {
  gives 1 data-race check signals.cu --kernel "$1" --grid 2 --block "$2" -DFENCES="$3" --format json
  # shellcheck disable=SC2016
  expect "$*" holds '[.findings[0].why[] | "\(.code)@\(.site.line)"] | join(" ") == $causes' --arg causes "$4"
}
says() { expect "a cause says '$1'" grep -qF -- "$1" out; }

blames gather 2 0b0000 'no-release@11 no-acquire@11'
says 'this update of `count` signals thread 0 of block 1, but it does not release, and no release fence lies between the barrier and it'
blames gather 2 0b0101 'no-release@11 fence-in-other-thread@6'
says 'thread 0 of block 0 needs one between the barrier and the update of `count`'
blames gather 2 0b0100 'no-release@11 fence-on-wrong-side@12'
blames gather 2 0b1010 'no-acquire@11 fence-in-other-thread@15'
gives 0 verified check signals.cu --kernel gather --grid 2 --block 2 -DFENCES=0b0110

blames send 1 0b10001 'no-release@24 fence-on-wrong-side@21'
says 'comes before the first access'
blames send 1 0b10100 'no-release@24 fence-on-wrong-side@25'
blames send 1 0b01010 'no-acquire@28 fence-on-wrong-side@27'
says 'needs one between the update of `flag` and the second access'

blames reset 1 1 'no-release@35 no-acquire@35 fence-on-wrong-side@34'
says 'give it release order, or make the second access atomic'

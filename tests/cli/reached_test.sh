#!/usr/bin/env bash
# A proof names the lines that it never reached, whichever engine gave it.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"

cat >parts.cu <<'EOF'
__device__ void put(float* x, int i) { x[i] = 1; }
__global__ void parts(float* x, int* count, int n, int mode) {
  float own[4] = {};
  if ((int)threadIdx.x < n) put(x, threadIdx.x);
  if (mode == 1) __syncthreads();
  if (mode == 2) atomicAdd(count, 1);
  if (mode == 3) own[threadIdx.x % 4] = 1;
  x[64 + threadIdx.x] = own[threadIdx.x % 4];
}
void launch(float* x, int* count, int blocks) { parts<<<blocks, 2>>>(x, count, 0, 0); }
EOF

for engine in smt dpor summary; do
  run=(check parts.cu --block 2 --engine "$engine")
  gives 0 'never reaches 3 of the 4 lines with an access or a barrier: parts.cu:1, 5, 6' "${run[@]}" --arg n=0 --arg mode=0
  gives 0 'verified' "${run[@]}" --arg n=1 --arg mode=2 --format json
  expect "$engine: one thread reaches a line" holds '.notes | length == 1 and (.[0] | endswith(": parts.cu:5"))'
  gives 0 'verified' "${run[@]}" --arg n=0..2 --arg mode=0..3 --format json
  expect "$engine: some input reaches each line" holds '.notes == []'
  gives 0 ': parts.cu:1, 6' "${run[@]}" --arg n=-3..3 --arg mode=0..3 --assume 'n <= 0 && mode != 2'
done

gives 0 'verified' check parts.cu --from launch --arg blocks=1 --format json
expect "only a direct launch has the note" holds '.notes == []'
gives 0 'reaches no access or barrier of a kernel' check parts.cu --from launch --arg blocks=0
gives 2 'must be on one line' check parts.cu --block 2 --assume $'n > 0\n#include <stdio.h>'

#!/usr/bin/env bash
# Which model objects: the hint of `check`, the condition of `scan`, and --model ptx in the other commands.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"
export GPUBMC_CUDA_PATH=none

# reset LAST prints a kernel in which the holder of that ticket resets the counter by a plain store.
reset() {
  echo '__device__ unsigned tickets;'
  echo "__global__ void k() { if (atomicAdd(&tickets, 1) == $1) tickets = 0; }"
  echo 'void run() { k<<<3, 1>>>(); }'
}
# shellcheck disable=SC2016,SC2317
hinted() { holds --argjson wanted "$1" '(.findings[0].hints | any(contains("--model ptx"))) == $wanted'; }

reset 'gridDim.x - 1' >last.cu
reset 0 >first.cu
{ echo '#include <hip/hip_runtime.h>' && cat last.cu; } >last.hip
gives 1 data-race check last.cu --grid 3 --block 1 --format json
expect "a race that only scoped RC11 has names the flag" hinted true
gives 0 'memory model: PTX' check last.cu --grid 3 --block 1 --model ptx
gives 1 data-race check first.cu --grid 3 --block 1 --format json
expect "one that both models have does not" hinted false
gives 1 data-race check last.hip --grid 3 --block 1 --format json
expect "nor does one in code for AMD's GPUs" hinted false

gives 0 conditional scan last.cu --format json
expect "scan names the model as the condition" holds '.kernels[0] | .verdict == "conditional" and (tostring | contains("--model ptx"))'
gives 1 violation scan first.cu
gives 0 verified scan last.cu --model ptx

gives 0 'portability  declined' check last.cu --grid 3 --block 1 --model ptx --engine dpor --stats
gives 0 verified compare last.cu --grid 3 --block 1 --model ptx

cat >swap.cu <<'END'
#include <cuda/atomic>
__device__ cuda::atomic<int, cuda::thread_scope_device> cells[2], ones;
__global__ void k() {
  const int seen = cells[blockIdx.x].load(cuda::memory_order_seq_cst);
  cells[1 - blockIdx.x].store(1, cuda::memory_order_seq_cst);
  if (seen == 1) assert(ones.fetch_add(1, cuda::memory_order_relaxed) == 0);
}
END
gives 0 memory_order_acquire relax swap.cu --grid 2 --block 1 --model ptx
expect "relax keeps the release that rules load buffering out" grep -q memory_order_release out
finish

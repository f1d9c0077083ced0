// Counters and locks at sizes that need their reductions, each beside a mistake that the reduction must not hide.
// gpubmc: --engine smt --kernel compact --grid 8 --block 64 --arg out=any:512 => verified
// gpubmc: --engine smt --kernel compact --grid 1 --block 4 --arg out=any:3 => invalid-access at 21 "`out[3]`"
// gpubmc: --engine smt --kernel last_one_out --grid 16 --block 2 => verified
// gpubmc: --engine smt --kernel last_one_out --grid 4 --block 2 -DEARLY=1 --no-reduce=probe => data-race
// gpubmc: --engine smt --kernel queue_up --grid 4 --block 4 => verified
// gpubmc: --engine smt --kernel queue_up --grid 2 --block 2 -DEARLY=1 --no-reduce=probe => data-race|hang
// gpubmc: --engine smt --kernel meet --grid 12 => verified
// gpubmc: --engine smt --kernel meet --grid 3 -DEARLY=1 --no-reduce=probe => data-race
// gpubmc: --engine smt --kernel meet --grid 3 -DEARLY=-1 --no-reduce=probe => hang at 47
// gpubmc: --engine smt --kernel block_sums --grid 16 --block 64 => verified
// gpubmc: --engine smt --kernel draw_until --block 2 --no-reduce=probe,counters => data-race
#ifndef EARLY
#define EARLY 0
#endif

__device__ unsigned taken, served, total;

__global__ void compact(const int* in, int* out) {
  const int value = in[blockIdx.x * blockDim.x + threadIdx.x];
  if (value > 0) out[atomicAdd(&taken, 1)] = value;
}

__global__ void last_one_out(unsigned* parts) {
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = 1;
  __threadfence();
  if (atomicInc(&taken, gridDim.x - 1) != gridDim.x - 1 - EARLY) return;
  __threadfence();
  for (unsigned block = 0; block < gridDim.x; ++block) total += parts[block];
}

__global__ void queue_up() {
  const unsigned ticket = atomicAdd(&taken, 1);
  while (atomicAdd(&served, 0) + EARLY < ticket) {
  }
  __threadfence();
  ++total;
  __threadfence();
  atomicExch(&served, ticket + 1);
}

__global__ void meet(unsigned* parts, unsigned* out) {
  parts[blockIdx.x] = 1;
  __threadfence();
  atomicAdd(&taken, 1);
  while (atomicAdd(&taken, 0) < gridDim.x - EARLY) {
  }
  __threadfence();
  out[blockIdx.x] = parts[(blockIdx.x + 1) % gridDim.x];
}

// A fence follows the additions to `sum`, but none goes before them: they synchronise with nothing.
__global__ void block_sums(const unsigned* in) {
  __shared__ unsigned sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[blockIdx.x * blockDim.x + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x != 0) return;
  while (atomicCAS(&taken, 0, 1) != 0) {
  }
  __threadfence();
  total += sum;
  __threadfence();
  atomicExch(&taken, 0);
}

// Until the bound is deep enough, a thread that was cut off draws further tickets in replay.
__global__ void draw_until(unsigned* slots) {
  unsigned ticket;
  do {
    ticket = atomicAdd(&taken, 1);
    if (ticket < 3) slots[ticket] = 2;
  } while (ticket < 3);
  slots[(ticket + 1) % 4] = 1;
}

// Blocks that wait for each other, when only some are resident at once.
// gpubmc: --kernel meet --grid 3 --block 2 --resident 3 => verified
// gpubmc: --kernel meet --grid 3 --block 2 --resident 2 => hang
// gpubmc: --kernel meet --grid 3 --block 2 --resident 2 --no-reduce=probe => hang
// gpubmc: --kernel meet --grid 2,2 --block 1,2 --resident 3 --all => hang
// gpubmc: --kernel meet --grid 3 --block 2 --resident 2 --check data-race,assertion => verified
// gpubmc: --kernel by_index --grid 3 --block 2 => verified
// gpubmc: --kernel by_index --grid 3 --block 2 --resident 2 => hang
// gpubmc: --kernel by_ticket --grid 3 --block 2 --resident 1 => verified
// gpubmc: --kernel by_ticket --grid 3 --block 2 --resident 2 => verified
// gpubmc: --kernel locked --grid 3 --block 2 --resident 2 => verified
// gpubmc: --kernel in_pairs --grid 4 --block 1 --resident 1 => hang
// gpubmc: --kernel in_pairs --grid 4 --block 1 --resident 2 => verified
// gpubmc: --kernel middle_waits --grid 3 --block 1 --resident 1 => hang
// gpubmc: --kernel middle_waits --grid 3 --block 1 --resident 2 => verified
// gpubmc: --kernel waits_if --grid 2 --block 1 --resident 1 --arg mode=0..3 => hang
// gpubmc: --kernel waits_if --grid 2 --block 1 --resident 1 --arg mode=0..2 => verified
// gpubmc: --kernel last_lane_waits --grid 2 --block 2 --resident 1 => hang
// gpubmc: --kernel last_lane_waits --grid 2 --block 2 --resident 1 --no-reduce=probe => hang
// gpubmc: --kernel excused_lane --grid 2 --block 2 --resident 1 => verified
// gpubmc: --kernel excused_lane --grid 2 --block 2 --resident 1 -DBY_INDEX => hang
// gpubmc: --kernel exits_by_ptx --grid 2 --block 2 --resident 1 => verified
// gpubmc: --kernel fenced_in_turn --grid 2 --block 1 --resident 1 => data-race
// gpubmc: --kernel fenced_in_turn --grid 2 --block 1 --resident 1 --all => data-race
// gpubmc: --kernel at_most_two --grid 3 --block 1 => assertion
// gpubmc: --kernel at_most_two --grid 3 --block 1 --resident 2 => verified
// gpubmc: --kernel at_most_two --grid 4 --block 1 --resident 3 => assertion
// gpubmc: --kernel cooperates --grid 2 --block 2 --resident 2 => verified
// gpubmc: --kernel cooperates --grid 3 --block 2 --resident 2 => inconclusive "cannot be launched"
// gpubmc: --kernel own_group --grid 3 --block 2 --resident 2 => verified
#include <cooperative_groups.h>

#include <cassert>
#include <cuda/atomic>

__device__ cuda::atomic<unsigned, cuda::thread_scope_device> tickets, turn, arrivals[2];
__device__ int total;

__device__ void wait_for(unsigned mine) {
  while (turn.load(cuda::memory_order_acquire) != mine) {
  }
}

__device__ void add_in_turn(unsigned mine) {
  wait_for(mine);
  ++total;
  turn.store(mine + 1, cuda::memory_order_release);
}

__global__ void meet() {
  if (threadIdx.x + threadIdx.y == 0) {
    ++turn;
    wait_for(gridDim.x * gridDim.y);
  }
  __syncthreads();
}

__global__ void by_index() {
  if (threadIdx.x == 0) add_in_turn(blockIdx.x);
}

__global__ void by_ticket() {
  if (threadIdx.x == 0) add_in_turn(tickets++);
}

__global__ void locked() {
  if (threadIdx.x != 0) return;
  while (turn.exchange(1, cuda::memory_order_acquire) != 0) {
  }
  ++total;
  turn.store(0, cuda::memory_order_release);
}

// Needs two places, and no more.
__global__ void in_pairs() {
  auto& pair = arrivals[tickets++ / 2];
  ++pair;
  while (pair.load() != 2) {
  }
}

// It hangs neither if the blocks start in order nor if the last starts first.
__global__ void middle_waits() {
  if (blockIdx.x != 1) turn = 1;
  if (blockIdx.x == 1) wait_for(1);
}

__global__ void waits_if(int mode) {
  ++turn;
  if (mode == 3) wait_for(2);
}

// A block keeps its place until its last thread ends.
__global__ void last_lane_waits() {
  if (threadIdx.x == 0) return;
  ++turn;
  wait_for(gridDim.x);
}

__global__ void excused_lane() {
  if (threadIdx.x == 1) return;
  __syncwarp(3);
#ifdef BY_INDEX
  add_in_turn(blockIdx.x);
#else
  add_in_turn(tickets++);
#endif
}

__global__ void exits_by_ptx() {
  if (threadIdx.x == 1) asm volatile("exit;");
  add_in_turn(tickets++);
}

// To start after another block has ended orders nothing, whatever fences the two have.
__global__ void fenced_in_turn() {
  wait_for(0);
  __threadfence();
  total = blockIdx.x;
  __threadfence();
}

__global__ void at_most_two() {
  assert(tickets++ < 2);
  --tickets;
}

__global__ void cooperates() { cooperative_groups::this_grid().sync(); }

__global__ void own_group() { cooperative_groups::this_thread_block().sync(); }

// Each axiom, by an outcome that it alone forbids, and a weaker program that shows the outcome.
// gpubmc: --engine smt --kernel coherence --grid 2 => verified
// gpubmc: --engine smt --kernel coherence --grid 2 -DACQUIRE=relaxed => assertion at 40
// gpubmc: --engine smt --kernel atomicity --grid 2 => verified
// gpubmc: --engine smt --kernel thin_air --grid 2 => verified
// gpubmc: --engine smt --kernel seq_cst --grid 2 => verified
// gpubmc: --engine smt --kernel seq_cst --grid 2 --encoding eager => verified
// gpubmc: --engine smt --kernel seq_cst --grid 2 -DSEQ_CST=relaxed => assertion
// gpubmc: --engine smt --kernel seq_cst --grid 2 -DSEQ_CST=relaxed --model sc => verified
// gpubmc: --engine smt --kernel fenced --grid 2 => verified
// gpubmc: --engine smt --kernel fenced --grid 2 -DFENCE=__threadfence_block => assertion
// gpubmc: --engine smt --kernel fenced --grid 2 -DFENCE=__threadfence_block --model rc11 => verified
// gpubmc: --engine smt --kernel release_sequence --grid 3 --no-reduce=probe => verified
// gpubmc: --engine smt --kernel release_sequence --grid 3 --no-reduce=probe -DBROKEN => data-race at 67,76
#include <cassert>
#include <cuda/atomic>

#ifndef ACQUIRE
#define ACQUIRE acquire
#endif
#ifndef SEQ_CST
#define SEQ_CST seq_cst
#endif
#ifndef FENCE
#define FENCE __threadfence
#endif
#define PASTE(order) cuda::memory_order_##order
#define ORDER(order) PASTE(order)

__device__ cuda::atomic<int, cuda::thread_scope_device> cells[2], witnesses;
__device__ int payload;

__device__ void at_most_one_gets_here() { assert(witnesses.fetch_add(1, ORDER(relaxed)) == 0); }

__global__ void coherence() {
  if (blockIdx.x == 0) {
    cells[0].store(1, ORDER(relaxed));
    cells[1].store(1, ORDER(release));
  } else if (cells[1].load(ORDER(ACQUIRE)) == 1) {
    assert(cells[0].load(ORDER(relaxed)) == 1);
  }
}

__global__ void atomicity() {
  if (cells[0].exchange(1, ORDER(relaxed)) == 0) at_most_one_gets_here();
}

__global__ void thin_air() {
  const int seen = cells[blockIdx.x].load(ORDER(relaxed));
  cells[1 - blockIdx.x].store(1, ORDER(relaxed));
  if (seen == 1) at_most_one_gets_here();
}

__global__ void seq_cst() {
  cells[blockIdx.x].store(1, ORDER(SEQ_CST));
  if (cells[1 - blockIdx.x].load(ORDER(SEQ_CST)) == 0) at_most_one_gets_here();
}

__global__ void fenced() {
  cells[blockIdx.x].store(1, ORDER(relaxed));
  FENCE();
  if (cells[1 - blockIdx.x].load(ORDER(relaxed)) == 0) at_most_one_gets_here();
}

__global__ void release_sequence() {
  if (blockIdx.x == 0) {
    payload = 1;
    cells[0].store(1, ORDER(release));
  } else if (blockIdx.x == 1) {
#ifdef BROKEN
    if (cells[0].load(ORDER(relaxed)) == 1) cells[0].store(3, ORDER(relaxed));
#else
    cells[0].fetch_or(2, ORDER(relaxed));
#endif
  } else if (cells[0].load(ORDER(acquire)) == 3) {
    payload = 2;
  }
}

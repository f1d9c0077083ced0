// Chase and Lev's work-stealing deque, with C11 fences. Thread 0 pushes a task for each thread and then takes from the
// bottom, while each of the others tries to steal one from the top. The bug drops the fence in `take`.
// gpubmc: --grid 3 => verified
// gpubmc: --grid 3 -DBUG => data-race
#include "common.cuh"

constexpr int kNone = -1;

__device__ cuda::atomic<int, cuda::thread_scope_device> top, bottom;

__device__ void push(Word* tasks, int task) {
  const int end = bottom.load(kRelaxed);
  tasks[end].store(task, kRelaxed);
  if (TWIN != 1) fence(kRelease);
  bottom.store(end + 1, TWIN == 1 ? kRelease : kRelaxed);
}

__device__ int take(Word* tasks) {
  const int last = bottom.load(kRelaxed) - 1;
  bottom.store(last, kRelaxed);
#ifndef BUG
  fence(kSeqCst);
#endif
  int first = top.load(kRelaxed);
  if (first < last) return tasks[last].load(kRelaxed);
  // Thieves compete for the only task that is left.
  const bool won = first == last && top.compare_exchange_strong(first, last + 1, kSeqCst, kRelaxed);
  bottom.store(last + 1, kRelaxed);
  return won ? tasks[last].load(kRelaxed) : kNone;
}

__device__ int steal(Word* tasks) {
  int first = top.load(TWIN == 2 ? kRelaxed : kAcquire);
  fence(kSeqCst);
  if (first >= bottom.load(kAcquire)) return kNone;
  const int task = tasks[first].load(kRelaxed);
  return top.compare_exchange_strong(first, first + 1, kSeqCst, kRelaxed) ? task : kNone;
}

// A task that ran in two threads, or before its operand was ready, would race here.
__device__ void run(unsigned* operands, int task) {
  if (task != kNone) operands[task] *= 2;
}

__global__ void work(Word* tasks, unsigned* operands) {
  if (self() != 0) {
    run(operands, steal(tasks));
    return;
  }
  for (unsigned task = 0; task < population(); ++task) {
    operands[task] = task;
    push(tasks, task);
  }
  for (unsigned turn = 0; turn < population(); ++turn) run(operands, take(tasks));
}

// libcu++'s barrier and latch between the host's threads and a kernel.
// gpubmc: => verified
// gpubmc: -DBUG=1 => data-race
// gpubmc: -DBUG=2 => hang
// gpubmc: -DBUG=3 => hang
#include <cassert>
#include <cuda/barrier>
#include <cuda/std/latch>
#include <new>
#include <thread>

#ifndef BUG
#define BUG 0
#endif

using Barrier = cuda::barrier<cuda::thread_scope_system>;

__global__ void produce(Barrier* barrier, int* cell) {
  if (BUG != 1) *cell = 1;
  barrier->arrive_and_drop();
  if (BUG == 1) *cell = 1;
}

int main() {
  Barrier* barrier;
  int* cell;
  cudaMallocManaged(&barrier, sizeof *barrier);
  cudaMallocManaged(&cell, sizeof *cell);
  new (barrier) Barrier(BUG == 2 ? 3 : 2);
  produce<<<1, 1>>>(barrier, cell);
  barrier->arrive_and_wait();
  assert(*cell == 1);
  barrier->arrive_and_wait();
  cudaDeviceSynchronize();

  int phases = 0;
  const auto count = [&]() noexcept { ++phases; };
  cuda::std::barrier<decltype(count)> pair(2, count);
  cuda::std::latch done(100000), open(0);
  std::thread other([&] {
    pair.arrive_and_wait();
    done.count_down(BUG == 3 ? 99999 : 100000);
  });
  pair.arrive_and_wait();
  done.wait();
  assert(phases == 1 && open.try_wait());
  other.join();
}

// Spin loops need no bound, whatever they do to pass the time. Volatile flags and early exits follow their policies.
// gpubmc: --kernel backs_off --grid 2 --unroll 1 => verified
// gpubmc: --kernel delays --grid 2 --unroll 1 => verified
// gpubmc: --kernel counts_tries --grid 2 --unroll 2 => inconclusive at 33 "beyond its bound of 2 iterations"
// gpubmc: --kernel volatile_flag --grid 2 => data-race
// gpubmc: --kernel volatile_flag --grid 2 --volatile relaxed => verified
// gpubmc: --kernel leaves_early --block 3 => barrier-divergence at 47 "which has exited"
// gpubmc: --kernel leaves_early --block 3 --allow-early-exit => verified
__device__ int lock, count;

__device__ void count_and_unlock() {
  __threadfence();
  ++count;
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void backs_off() {
  for (unsigned pause = 8; atomicCAS(&lock, 0, 1) != 0; pause = min(2 * pause, 256u)) __nanosleep(pause);
  count_and_unlock();
}

__global__ void delays() {
  for (int tries = 0; atomicExch(&lock, 1) != 0; ++tries) {
    for (int step = 0; step < tries; ++step) {
    }
  }
  count_and_unlock();
}

__global__ void counts_tries(int* out) {
  int tries = 0;
  while (atomicCAS(&lock, 0, 1) != 0) ++tries;
  count_and_unlock();
  assert(tries >= 0);
}

__global__ void volatile_flag() {
  volatile int& flag = lock;
  if (blockIdx.x == 0) flag = 1;
  while (flag == 0) {
  }
}

__global__ void leaves_early() {
  if (threadIdx.x == 2) return;
  __syncthreads();
}

// A message goes from the host through two devices and back, ROUNDS times, while both kernels keep running. A flag in
// pinned memory says whose turn it is. The bug gives that flag device scope.
// gpubmc: -DROUNDS=2 => verified
// gpubmc: -DROUNDS=2 -DBUG => scope-race
#include "common.cuh"

#ifdef BUG
using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;
#else
using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_system>;
#endif

constexpr unsigned kDevices = 2, kStations = kDevices + 1, kWords = 4;

struct Mailbox {
  unsigned turn, words[kWords];
};

__host__ __device__ void await_turn(Mailbox* box, unsigned turn) {
  while (Flag(box->turn).load(kAcquire) != turn) {
  }
}

__global__ void relay(Mailbox* box, unsigned station) {
  for (unsigned turn = station; turn < ROUNDS * kStations; turn += kStations) {
    if (threadIdx.x == 0) await_turn(box, turn);
    __syncthreads();
    box->words[threadIdx.x] += 1;
    __syncthreads();
    if (threadIdx.x == 0) Flag(box->turn).store(turn + 1, kRelease);
  }
}

int main() {
  Mailbox* box = nullptr;
  cudaHostAlloc(&box, sizeof(Mailbox), cudaHostAllocPortable | cudaHostAllocMapped);
  box->turn = 0;
  for (unsigned device = 0; device < kDevices; ++device) {
    cudaSetDevice(device);
    relay<<<1, kWords>>>(box, device + 1);
  }
  for (unsigned round = 0; round < ROUNDS; ++round) {
    for (unsigned& word : box->words) word = round;
    Flag(box->turn).store(round * kStations + 1, kRelease);
    await_turn(box, (round + 1) * kStations);
    for (const unsigned word : box->words) assert(word == round + kDevices);
  }
  for (unsigned device = 0; device < kDevices; ++device) {
    cudaSetDevice(device);
    cudaDeviceSynchronize();
  }
  cudaFreeHost(box);
}

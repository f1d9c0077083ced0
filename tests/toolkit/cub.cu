// Findings inside CUB are shown at the call, also where the kernel is CUB's own.
// gpubmc: -- block => data-race at 13
// gpubmc: -- block barrier => verified
// gpubmc: => invalid-access at 29
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda/atomic>

__global__ void sum_twice(int* values, bool has_barrier) {
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Reduce::TempStorage storage;
  for (int round = 0; round < 2; ++round) {
    const int sum = Reduce(storage).Sum(1);
    if (threadIdx.x == 0) cuda::atomic_ref<int>(values[round]).store(sum);
    if (has_barrier) __syncthreads();
  }
}

int main(int count, char**) {
  int* values;
  cudaMallocManaged(&values, 8 * sizeof(int));
  if (count > 1) {
    sum_twice<<<1, 64>>>(values, count > 2);
    cudaDeviceSynchronize();
    assert(values[1] == 64);
    return 0;
  }
  size_t bytes = 1;
  cub::DeviceReduce::Sum(values, bytes, values + 1, values, 8);
}

// The codes that calls return, and what the runtime tells of devices and kernels.
// gpubmc: => verified
// gpubmc: -DREACHES_THE_END => assertion "`false`"
#include <cooperative_groups.h>

__device__ int counter = 5;
__device__ int* pointer = &counter;
__constant__ int table[2];

__global__ void count() { ++*pointer; }
__global__ void __launch_bounds__(2) bounded() {}
__global__ void tiled() {
  __shared__ char tile[1024];
  tile[0] = 1;
}
__global__ void together(bool is_cooperative) { assert(cooperative_groups::this_grid().is_valid() == is_cooperative); }

#define GIVES(call, error) ((call), assert(cudaGetLastError() == error))

void memory() {
  int *device, *pinned, host[2] = {1, 2};
  void* address;
  size_t size;
  GIVES(cudaMalloc(&device, -1), cudaErrorMemoryAllocation);
  cudaMalloc(&device, 8);
  cudaMallocHost(&pinned, 8);
  GIVES(cudaFree(pinned), cudaErrorInvalidValue);
  GIVES(cudaFreeHost(device), cudaErrorInvalidValue);
  GIVES(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice), cudaSuccess);
  GIVES(cudaMemcpy2D(device, 2, host, 4, 4, 2, cudaMemcpyDefault), cudaErrorInvalidPitchValue);
  GIVES(cudaHostGetDevicePointer(&address, host, 0), cudaErrorInvalidValue);
  GIVES(cudaHostUnregister(host), cudaErrorHostMemoryNotRegistered);
  GIVES(cudaMemPrefetchAsync(device, 4, 0), cudaErrorInvalidValue);
  GIVES(cudaMemcpyToSymbol(host, host, 4), cudaErrorInvalidSymbol);
  GIVES(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost), cudaErrorInvalidMemcpyDirection);
  GIVES(cudaGetSymbolSize(&size, (const void*)table), cudaSuccess);
  assert(size == sizeof table);
  cudaGetSymbolAddress(&address, table);
  GIVES(cudaMemcpy(address, host, 8, cudaMemcpyHostToDevice), cudaSuccess);
  GIVES(cudaFree(address), cudaErrorInvalidValue);
}

void launches() {
  GIVES((bounded<<<1, 2>>>()), cudaSuccess);
  GIVES((bounded<<<1, 3>>>()), cudaErrorInvalidValue);
  GIVES((tiled<<<1, dim3(1, 1, 65)>>>()), cudaErrorInvalidConfiguration);
  GIVES((tiled<<<1, 1, 47 << 10>>>()), cudaSuccess);
  GIVES((tiled<<<1, 1, 48 << 10>>>()), cudaErrorInvalidValue);
  GIVES(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20), cudaErrorInvalidValue);
  GIVES(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 95 << 10), cudaSuccess);
  GIVES((tiled<<<1, 1, 95 << 10>>>()), cudaSuccess);
  GIVES((bounded<<<1, 1, 95 << 10>>>()), cudaErrorInvalidValue);

  int blocks, threads;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, tiled);
  assert(threads == 1024);
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded);
  assert(threads == 2);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 3, 0);
  assert(blocks == 0);

  bool is_cooperative = true;
  void* arguments[] = {&is_cooperative};
  together<<<1, 1>>>(false);
  assert(cudaLaunchCooperativeKernel(together, 2, 1, arguments) == cudaSuccess);
  GIVES(cudaLaunchCooperativeKernel(together, 1000, 1024, arguments), cudaErrorCooperativeLaunchTooLarge);
}

void events() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEvent_t start, stop, untimed;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  float time;
  cudaEventRecord(start);
  GIVES(cudaEventElapsedTime(&time, start, stop), cudaErrorInvalidResourceHandle);
  cudaEventRecord(untimed);
  cudaStreamWaitEvent(stream, untimed);
  bounded<<<1, 1, 0, stream>>>();
  cudaEventRecord(stop, stream);
  cudaEventSynchronize(stop);
  assert(cudaEventElapsedTime(&time, start, stop) == cudaSuccess);
  assert(cudaEventQuery(untimed) == cudaSuccess && cudaStreamQuery(stream) == cudaSuccess);
  GIVES(cudaEventElapsedTime(&time, start, untimed), cudaErrorInvalidResourceHandle);
  GIVES(cudaStreamDestroy(0), cudaErrorInvalidResourceHandle);
  cudaSetDevice(1);
  GIVES(cudaEventRecord(start), cudaErrorInvalidResourceHandle);
  GIVES((bounded<<<1, 1, 0, stream>>>()), cudaErrorInvalidResourceHandle);
}

// Each has its own copy of a variable.
void devices() {
  int value;
  cudaGetDeviceCount(&value);
  GIVES(cudaSetDevice(value), cudaErrorInvalidDevice);
  GIVES(cudaDeviceDisablePeerAccess(0), cudaErrorPeerAccessNotEnabled);
  cudaSetDevice(1);
  count<<<1, 1>>>();
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  assert(value == 6);
  cudaSetDevice(0);
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  assert(value == 5);
}

int main() {
  memory();
  launches();
  events();
  devices();
#ifdef REACHES_THE_END
  assert(false);
#endif
}

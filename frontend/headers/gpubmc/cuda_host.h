// The CUDA runtime's host interface. The folder runtime/ defines its C functions.
#pragma once
#pragma clang system_header

#include "cuda_host_types.h"
#include "cuda_launch_types.h"

// The guards of NVIDIA's headers, by which the samples' helpers decide what to define.
#define __DRIVER_TYPES_H__
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__

extern "C" {
// What clang makes of <<<...>>>.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t = 0);
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                             cudaStream_t = 0);
cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                                        cudaStream_t = 0);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void* kernel, void** arguments);
cudaError_t __gpubmc_launch_with_attributes(const cudaLaunchConfig_t*, const void* kernel, void** arguments);
cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t, void* argument);
cudaError_t cudaStreamAddCallback(cudaStream_t, cudaStreamCallback_t, void* argument, unsigned flags);

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* = nullptr);
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* = nullptr);

cudaError_t cudaGetLastError(), cudaPeekAtLastError();
const char *cudaGetErrorString(cudaError_t), *cudaGetErrorName(cudaError_t);

cudaError_t cudaDeviceSynchronize(), cudaThreadSynchronize(), cudaDeviceReset(), cudaThreadExit();
cudaError_t cudaProfilerStart(), cudaProfilerStop();
cudaError_t cudaGetDeviceCount(int*), cudaGetDevice(int*), cudaSetDevice(int), cudaSetDeviceFlags(unsigned);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int device);
cudaError_t cudaDeviceGetAttribute(int*, cudaDeviceAttr, int device);
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t), cudaDeviceGetLimit(size_t*, cudaLimit);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache), cudaDeviceSetSharedMemConfig(cudaSharedMemConfig);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaDeviceCanAccessPeer(int*, int device, int peer), cudaDeviceEnablePeerAccess(int peer, unsigned flags);
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest);

cudaError_t cudaMalloc(void**, size_t);
cudaError_t cudaMallocManaged(void**, size_t, unsigned flags = cudaMemAttachGlobal);
cudaError_t cudaMallocHost(void**, size_t);
cudaError_t cudaHostAlloc(void**, size_t, unsigned flags);
cudaError_t cudaMallocPitch(void**, size_t* pitch, size_t width, size_t height);
cudaError_t cudaMallocAsync(void**, size_t, cudaStream_t);
cudaError_t cudaFree(void*), cudaFreeHost(void*), cudaFreeAsync(void*, cudaStream_t);
cudaError_t cudaHostRegister(void*, size_t, unsigned flags), cudaHostUnregister(void*);
cudaError_t cudaHostGetDevicePointer(void**, void* host, unsigned flags);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes*, const void*);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void*, size_t = 0, unsigned flags = cudaMemAttachSingle);
cudaError_t cudaMemGetInfo(size_t* free, size_t* total);
cudaError_t cudaMemPrefetchAsync(const void*, size_t, int device, cudaStream_t = 0);
cudaError_t cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, int device);
cudaError_t cudaMemcpy(void* to, const void* from, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t);
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind);
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t, cudaStream_t = 0);
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemset2DAsync(void*, size_t pitch, int, size_t width, size_t height, cudaStream_t = 0);
cudaError_t cudaMemset(void*, int, size_t), cudaMemsetAsync(void*, int, size_t, cudaStream_t = 0);
cudaError_t cudaMemset2D(void*, size_t pitch, int, size_t width, size_t height);

cudaError_t cudaGetSymbolAddress(void**, const void* symbol), cudaGetSymbolSize(size_t*, const void* symbol);
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t, size_t offset = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice);
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t, size_t offset = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost);
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t, size_t offset, cudaMemcpyKind,
                                    cudaStream_t = 0);
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t, size_t offset, cudaMemcpyKind,
                                      cudaStream_t = 0);

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute, int);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, const void* kernel);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int*, const void* kernel, int threads, size_t shared);
cudaError_t cudaOccupancyMaxActiveClusters(int*, const void* kernel, const cudaLaunchConfig_t*);
cudaError_t cudaOccupancyMaxPotentialClusterSize(int*, const void* kernel, const cudaLaunchConfig_t*);
cudaError_t __gpubmc_best_block_size(int* blocks, int* threads, const void* kernel, size_t shared, int limit);

cudaError_t cudaStreamCreate(cudaStream_t*), cudaStreamCreateWithFlags(cudaStream_t*, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t*, unsigned flags, int priority);
cudaError_t cudaStreamSynchronize(cudaStream_t), cudaStreamQuery(cudaStream_t), cudaStreamDestroy(cudaStream_t);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned flags = 0);
cudaError_t cudaEventCreate(cudaEvent_t*), cudaEventCreateWithFlags(cudaEvent_t*, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0);
cudaError_t cudaEventSynchronize(cudaEvent_t), cudaEventQuery(cudaEvent_t), cudaEventDestroy(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop);
}

inline cudaError_t cudaDriverGetVersion(int* version) { return *version = __GPUBMC_TOOLKIT_VERSION, cudaSuccess; }
inline cudaError_t cudaRuntimeGetVersion(int* version) { return *version = __GPUBMC_TOOLKIT_VERSION, cudaSuccess; }

// The forms for C++, which take typed pointers, variables and kernels.
template <class T>
cudaError_t cudaMalloc(T** memory, size_t size) {
  return cudaMalloc((void**)memory, size);
}
template <class T>
cudaError_t cudaMallocManaged(T** memory, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void**)memory, size, flags);
}
template <class T>
cudaError_t cudaMallocHost(T** memory, size_t size, unsigned = 0) {
  return cudaMallocHost((void**)memory, size);
}
template <class T>
cudaError_t cudaHostAlloc(T** memory, size_t size, unsigned flags) {
  return cudaHostAlloc((void**)memory, size, flags);
}
template <class T>
cudaError_t cudaMallocPitch(T** memory, size_t* pitch, size_t width, size_t height) {
  return cudaMallocPitch((void**)memory, pitch, width, height);
}
template <class T>
cudaError_t cudaMallocAsync(T** memory, size_t size, cudaStream_t stream) {
  return cudaMallocAsync((void**)memory, size, stream);
}
template <class T>
cudaError_t cudaHostGetDevicePointer(T** memory, void* host, unsigned flags) {
  return cudaHostGetDevicePointer((void**)memory, host, flags);
}
inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags);
}

// CUDA 13's forms, which 12.2 has under other names.
#define __GPUBMC_BY_LOCATION(suffix)                                                                                \
  inline cudaError_t cudaMemPrefetchAsync##suffix(const void* memory, size_t size, cudaMemLocation place, unsigned, \
                                                  cudaStream_t stream = 0) {                                        \
    return cudaMemPrefetchAsync(memory, size, __gpubmc_device_at(place), stream);                                   \
  }                                                                                                                 \
  inline cudaError_t cudaMemAdvise##suffix(const void* memory, size_t size, cudaMemoryAdvise advice,                \
                                           cudaMemLocation place) {                                                 \
    return cudaMemAdvise(memory, size, advice, __gpubmc_device_at(place));                                          \
  }
inline int __gpubmc_device_at(cudaMemLocation place) {
  return place.type == cudaMemLocationTypeDevice ? place.id : cudaCpuDeviceId;
}
__GPUBMC_BY_LOCATION()
__GPUBMC_BY_LOCATION(_v2)

// These take the variable itself. Given `&variable`, they pass on the address of a temporary, and so fail.
template <class T>
cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
  return cudaGetSymbolAddress(address, (const void*)__builtin_addressof(symbol));
}
template <class T>
cudaError_t cudaGetSymbolSize(size_t* size, const T& symbol) {
  return cudaGetSymbolSize(size, (const void*)__builtin_addressof(symbol));
}
template <class T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t size = sizeof(T), size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void*)__builtin_addressof(symbol), from, size, offset, kind);
}
template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t size = sizeof(T), size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void*)__builtin_addressof(symbol), size, offset, kind);
}
template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t size, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return cudaMemcpyToSymbolAsync((const void*)__builtin_addressof(symbol), from, size, offset, kind, stream);
}
template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return cudaMemcpyFromSymbolAsync(to, (const void*)__builtin_addressof(symbol), size, offset, kind, stream);
}

template <class T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                             cudaStream_t stream = 0) {
  return cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared, stream);
}
template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments, size_t shared = 0,
                                        cudaStream_t stream = 0) {
  return cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared, stream);
}
template <class... Parameters>
struct __gpubmc_kernel_of {
  static cudaError_t launch(const cudaLaunchConfig_t* configuration, const void* kernel, Parameters... values) {
    void* arguments[] = {(void*)__builtin_addressof(values)..., nullptr};
    return __gpubmc_launch_with_attributes(configuration, kernel, arguments);
  }
};
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* configuration, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  return __gpubmc_kernel_of<Parameters...>::launch(configuration, (const void*)kernel,
                                                   static_cast<Arguments&&>(arguments)...);
}

template <class T>
cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class T>
cudaError_t cudaFuncSetCacheConfig(T*, cudaFuncCache) {
  return cudaSuccess;
}
template <class T>
cudaError_t cudaFuncSetSharedMemConfig(T*, cudaSharedMemConfig) {
  return cudaSuccess;
}
template <class T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int threads, size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared);
}
template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel, int threads, size_t shared,
                                                                   unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared);
}
template <class T>
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, T* kernel, const cudaLaunchConfig_t* configuration) {
  return cudaOccupancyMaxActiveClusters(clusters, (const void*)kernel, configuration);
}
template <class T>
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, T* kernel, const cudaLaunchConfig_t* configuration) {
  return cudaOccupancyMaxPotentialClusterSize(blocks, (const void*)kernel, configuration);
}
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, T kernel, size_t shared = 0, int limit = 0) {
  return __gpubmc_best_block_size(blocks, threads, (const void*)kernel, shared, limit);
}

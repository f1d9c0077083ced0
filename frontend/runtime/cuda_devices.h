// CUDA's devices, their properties, and errors. A program is told of two small devices, but may choose more.
#pragma once

#include "cuda_streams.h"

extern const int __gpubmc_warp_size, __gpubmc_capability;

static const size_t kMemoryBytes = 16UL << 30;

cudaError_t cudaGetDeviceCount(int* count) { return *count = 2, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = self()->device, cudaSuccess; }

cudaError_t cudaSetDevice(int device) {
  if ((unsigned)device >= __GPUBMC_MAX_DEVICES) return refuse(cudaErrorInvalidDevice);
  return self()->device = device, cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* properties, int device) {
  if ((unsigned)device >= __GPUBMC_MAX_DEVICES) return refuse(cudaErrorInvalidDevice);
  memcpy(properties->name, "gpubmc", sizeof "gpubmc");
  properties->totalGlobalMem = kMemoryBytes;
#define SET_FIELD(name, number, field, value) properties->field = value;
  __GPUBMC_DEVICE_ATTRIBUTES(SET_FIELD)
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* result, enum cudaDeviceAttr attribute, int device) {
  switch (attribute) {
#define GIVE_VALUE(name, number, field, value) \
  case number: return *result = value, cudaSuccess;
    __GPUBMC_DEVICE_ATTRIBUTES(GIVE_VALUE)
  }
  __gpubmc_unsupported("this attribute of a device");
}

cudaError_t cudaMemGetInfo(size_t* unused, size_t* total) { return *unused = *total = kMemoryBytes, cudaSuccess; }
cudaError_t cudaDriverGetVersion(int* version) { return *version = 12000, cudaSuccess; }
cudaError_t cudaRuntimeGetVersion(int* version) { return *version = 12000, cudaSuccess; }
cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) { return *can = device != peer, cudaSuccess; }
cudaError_t cudaDeviceGetLimit(size_t* value, int limit) {
  return *value = limit == cudaLimitStackSize ? 1024 : 8 << 20, cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = -1;
  return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) { return cudaSuccess; }
cudaError_t cudaDeviceSetLimit(int limit, size_t value) { return cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(int preference) { return cudaSuccess; }
cudaError_t cudaDeviceSetSharedMemConfig(int preference) { return cudaSuccess; }
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) { return cudaSuccess; }
cudaError_t cudaDeviceDisablePeerAccess(int peer) { return cudaSuccess; }
cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
cudaError_t cudaProfilerStop(void) { return cudaSuccess; }

cudaError_t cudaPeekAtLastError(void) { return self()->cuda_error; }

cudaError_t cudaGetLastError(void) {
  const cudaError_t error = self()->cuda_error;
  if (error != cudaSuccess) self()->cuda_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "error"; }
const char* cudaGetErrorName(cudaError_t error) { return error == cudaSuccess ? "cudaSuccess" : "cudaError"; }

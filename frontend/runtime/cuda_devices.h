// CUDA's devices and their properties. A program is told of two small devices.
#pragma once

#include "cuda_launches.h"

extern const int __gpubmc_warp_size;

static const size_t kMemoryBytes = 16UL << 30;

static void tell_of_devices(void) { __gpubmc_assumes("the program is told of 2 devices with 2 multiprocessors each"); }

cudaError_t cudaGetDeviceCount(int* count) { return tell_of_devices(), *count = __GPUBMC_DEVICES_TOLD, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = current_device(), cudaSuccess; }

cudaError_t cudaSetDevice(int device) {
  if (!is_device(device)) return refuse(cudaErrorInvalidDevice);
  if (device >= __GPUBMC_DEVICES_TOLD) __gpubmc_assumes("each device that the program chooses exists, up to 8");
  return self()->device = device, cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* properties, int device) {
  if (!is_device(device)) return refuse(cudaErrorInvalidDevice);
  tell_of_devices();
  memcpy(properties->name, "gpubmc", sizeof "gpubmc");
  properties->totalGlobalMem = kMemoryBytes;
#define SET_FIELD(name, number, field, value) properties->field = value;
  __GPUBMC_DEVICE_ATTRIBUTES(SET_FIELD)
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* result, enum cudaDeviceAttr attribute, int device) {
  if (!is_device(device)) return refuse(cudaErrorInvalidDevice);
  tell_of_devices();
  switch (attribute) {
#define GIVE_VALUE(name, number, field, value) \
  case number: return *result = value, cudaSuccess;
    __GPUBMC_DEVICE_ATTRIBUTES(GIVE_VALUE)
  }
  __gpubmc_unsupported("this attribute of a device");
}

cudaError_t cudaMemGetInfo(size_t* unused, size_t* total) {
  __gpubmc_assumes("the program is told that a device has 16 GiB, all free");
  return *unused = *total = kMemoryBytes, cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t* value, int limit) {
  __gpubmc_assumes("the program is told of a device's default limits, whatever it has set");
  return *value = limit == cudaLimitStackSize ? 1024 : 8 << 20, cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  __gpubmc_assumes("the program is told of 2 priorities for streams");
  if (least) *least = 0;
  if (greatest) *greatest = -1;
  return cudaSuccess;
}

static bool can_be_peers(int device, int peer) {
  __gpubmc_assumes("any two devices can be peers");
  return device != peer;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  if (!is_device(device) || !is_device(peer)) return refuse(cudaErrorInvalidDevice);
  return *can = can_be_peers(device, peer), cudaSuccess;
}

// Gives false if it was so already. Only a change is written, since kernels read the table without the lock.
static bool set_peer(int device, int peer, bool is_enabled) {
  lock_library(&queues_lock);
  const bool changes = peers[device][peer] != is_enabled;
  if (changes) peers[device][peer] = is_enabled;
  unlock_library(&queues_lock);
  return changes;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  if (!is_device(peer) || !can_be_peers(current_device(), peer)) return refuse(cudaErrorInvalidDevice);
  if (flags != 0) return refuse(cudaErrorInvalidValue);
  return set_peer(current_device(), peer, true) ? cudaSuccess : refuse(cudaErrorPeerAccessAlreadyEnabled);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  if (!is_device(peer)) return refuse(cudaErrorInvalidDevice);
  return set_peer(current_device(), peer, false) ? cudaSuccess : refuse(cudaErrorPeerAccessNotEnabled);
}

// Streams, events, registered memory and the attributes of kernels lapse, since each knows the count of resets.
cudaError_t cudaDeviceReset(void) {
  const int device = current_device();
  drain(device, NULL);
  free_all_of(device);
  for (int peer = 0; __gpubmc_refers_to("cudaDeviceEnablePeerAccess") && peer < __GPUBMC_MAX_DEVICES; ++peer) {
    set_peer(device, peer, false);
    set_peer(peer, device, false);
  }
  ++device_resets[device];
  return cudaSuccess;
}

cudaError_t cudaThreadExit(void) { return cudaDeviceReset(); }

cudaError_t cudaSetDeviceFlags(unsigned flags) { return cudaSuccess; }
cudaError_t cudaDeviceSetLimit(int limit, size_t value) { return cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(int preference) { return cudaSuccess; }
cudaError_t cudaDeviceSetSharedMemConfig(int preference) { return cudaSuccess; }
cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
cudaError_t cudaProfilerStop(void) { return cudaSuccess; }

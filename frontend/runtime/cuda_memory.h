// CUDA's allocations, copies and sets, with the synchronisation that "API synchronization behavior" promises.
#pragma once

#include "cuda_streams.h"

// For each object, its cudaMemoryType and, above that, its device.
static unsigned char allocations[__GPUBMC_MAX_OBJECTS];

static enum cudaMemoryType type_of(const void* pointer) { return allocations[object_of(pointer)] % 4; }
static int device_of(const void* pointer) { return allocations[object_of(pointer)] / 4; }

static cudaError_t classify(const void* pointer, enum cudaMemoryType type) {
  allocations[object_of(pointer)] = (unsigned char)(self()->device * 4 + type);
  return cudaSuccess;
}

static cudaError_t allocate(void** memory, size_t size, enum cudaMemoryType type) {
  void* pointer = __gpubmc_allocate(size, false);
  *memory = pointer;
  return classify(pointer, type);
}

cudaError_t cudaMalloc(void** memory, size_t size) { return allocate(memory, size, cudaMemoryTypeDevice); }
cudaError_t cudaMallocHost(void** memory, size_t size) { return allocate(memory, size, cudaMemoryTypeHost); }
cudaError_t cudaHostAlloc(void** memory, size_t size, unsigned flags) {
  return allocate(memory, size, cudaMemoryTypeHost);
}
cudaError_t cudaMallocManaged(void** memory, size_t size, unsigned flags) {
  return allocate(memory, size, cudaMemoryTypeManaged);
}
cudaError_t cudaMallocAsync(void** memory, size_t size, cudaStream_t stream) {
  return allocate(memory, size, cudaMemoryTypeDevice);
}

cudaError_t cudaMallocPitch(void** memory, size_t* pitch, size_t width, size_t height) {
  const size_t rounded = (width + 511) / 512 * 512;
  *pitch = rounded;
  return allocate(memory, rounded * height, cudaMemoryTypeDevice);
}

cudaError_t cudaHostRegister(void* memory, size_t size, unsigned flags) { return classify(memory, cudaMemoryTypeHost); }
cudaError_t cudaHostUnregister(void* memory) { return classify(memory, cudaMemoryTypeUnregistered); }
cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) { return *device = host, cudaSuccess; }

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes* attributes, void* pointer) {
  const enum cudaMemoryType type = type_of(pointer);
  *attributes =
      (struct cudaPointerAttributes){type, device_of(pointer), type == cudaMemoryTypeUnregistered ? NULL : pointer,
                                     type == cudaMemoryTypeDevice ? NULL : pointer};
  return cudaSuccess;
}

// Freeing waits for the devices that may be using the memory.
static OUT_OF_LINE void drain_users(const void* memory) {
  const bool is_shared = type_of(memory) != cudaMemoryTypeDevice && __gpubmc_refers_to("cudaSetDevice");
  const int owner = device_of(memory), current = self()->device;
  for (int device = 0; device < __GPUBMC_MAX_DEVICES; ++device) {
    if (is_shared || device == owner || device == current) drain(device, NULL);
  }
}

cudaError_t cudaFree(void* memory) {
  if (memory == NULL) return cudaSuccess;
  if (type_of(memory) == cudaMemoryTypeUnregistered) return refuse(cudaErrorInvalidValue);
  drain_users(memory);
  free(memory);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

static void free_after(Handle after, void* memory) {
  join(after);
  free(memory);
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  Queue* queue = queue_of(stream);
  return end_work(queue, __gpubmc_spawn(free_after, NULL, begin_work(queue), memory));
}

// Rows of `width` bytes, copied from `from` or, if `is_set`, filled with `byte`.
#define ROWS \
  char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width, size_t height, int is_set, int byte
#define THE_ROWS to, to_pitch, from, from_pitch, width, height, is_set, byte

// In words of four bytes where it can, which most data is made of.
static void move_rows(ROWS) {
  for (size_t row = 0; row < height; ++row, to += to_pitch, from += from_pitch) {
    const size_t words_end = (((size_t)to | (size_t)from) & 3) == 0 ? width & ~3UL : 0;
    for (size_t at = 0; at < words_end; at += 4) {
      *(unsigned*)(to + at) = is_set ? (byte & 0xff) * 0x01010101U : *(const unsigned*)(from + at);
    }
    for (size_t at = words_end; at < width; ++at) to[at] = is_set ? (char)byte : from[at];
  }
}

static void move_rows_after(Handle after, ROWS) {
  join(after);
  move_rows(THE_ROWS);
}

static cudaError_t transfer_later(Queue* queue, ROWS) {
  return end_work(queue, __gpubmc_spawn(move_rows_after, NULL, begin_work(queue), THE_ROWS));
}

// Whether all later work on a device follows all that is in the default stream.
static bool has_one_order(void) {
  return !__gpubmc_refers_to("cudaStreamCreateWithFlags") && !__gpubmc_refers_to("cudaSetDevice") &&
         !__gpubmc_default_stream_per_thread;
}

// A transfer in the default stream. One that involves only device memory does not hold the host up.
static cudaError_t transfer(bool is_on_device, ROWS) {
  Queue* queue = queue_of(NULL);
  const bool is_unseen = has_one_order() && !__gpubmc_has_thread_records() && queue->last == 0 && queue->next == NULL;
  if (__gpubmc_has_thread_records() || (is_on_device && !is_unseen)) {
    const Handle work = __gpubmc_spawn(move_rows_after, NULL, begin_work(queue), THE_ROWS);
    end_work(queue, work);
    if (!is_on_device) __gpubmc_join(work);
    return cudaSuccess;
  }
  drain(queue->device, queue);
  move_rows(THE_ROWS);
  return cudaSuccess;
}

// A __device__ variable is not in the table, so it counts only where the caller says that it is on the device.
static bool is_device_memory(const void* pointer, bool is_claimed) {
  const enum cudaMemoryType type = type_of(pointer);
  return type == cudaMemoryTypeDevice || (is_claimed && type == cudaMemoryTypeUnregistered);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind) {
  const bool is_claimed = kind == cudaMemcpyDeviceToDevice;
  const bool is_on_device = (is_claimed || kind == cudaMemcpyDefault) && is_device_memory(to, is_claimed) &&
                            is_device_memory(from, is_claimed);
  return transfer(is_on_device, to, to_pitch, from, from_pitch, width, height, false, 0);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
  transfer_later(queue_of(stream), to, to_pitch, from, from_pitch, width, height, false, 0);
  return kind == cudaMemcpyHostToHost ? cudaStreamSynchronize(stream) : cudaSuccess;
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return transfer(is_device_memory(to, true), to, pitch, NULL, 0, width, height, true, byte);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream) {
  return transfer_later(queue_of(stream), to, pitch, NULL, 0, width, height, true, byte);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, enum cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, 0, from, 0, size, 1, kind);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, 0, from, 0, size, 1, kind, stream);
}
cudaError_t cudaMemset(void* to, int byte, size_t size) { return cudaMemset2D(to, 0, byte, size, 1); }
cudaError_t cudaMemsetAsync(void* to, int byte, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(to, 0, byte, size, 1, stream);
}

// It comes after all earlier work, and before all later work, of the two devices and the current one.
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
  const int current = self()->device;
  Handle work = 0;
  lock_library(&queues_lock);
  for (int pass = 0; pass < 2; ++pass) {
    for (int device = 0; device < __GPUBMC_MAX_DEVICES; ++device) {
      if (device != current && device != to_device && device != from_device) continue;
      for (Queue* queue = &default_streams[device]; queue; queue = queue->next) {
        if (pass == 0) work = both(work, queue->last);
        if (pass == 1) queue->last = work;
      }
    }
    if (pass == 0) work = __gpubmc_spawn(move_rows_after, NULL, work, to, 0UL, from, 0UL, size, 1UL, false, 0);
  }
  unlock_library(&queues_lock);
  return cudaSuccess;
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t size,
                                cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

// Hints. Those that take a stream still order it with the default one.
static cudaError_t pass_through(cudaStream_t stream) {
  Queue* queue = queue_of(stream);
  return end_work(queue, begin_work(queue));
}

cudaError_t cudaMemPrefetchAsync(const void* memory, size_t size, int device, cudaStream_t stream) {
  return pass_through(stream);
}
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* memory, size_t size, unsigned flags) {
  return pass_through(stream);
}
cudaError_t cudaMemAdvise(const void* memory, size_t size, int advice, int device) { return cudaSuccess; }

// CUDA's copies and sets, with the synchronisation that "API synchronization behavior" promises and no more.
#pragma once

#include "cuda_memory.h"

// Rows of `width` bytes, copied from `from` or, if `is_set`, filled with `byte`.
#define ROWS \
  char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width, size_t height, int is_set, int byte
#define THE_ROWS to, to_pitch, from, from_pitch, width, height, is_set, byte

// In words of four bytes where it can, which most data is made of.
static void move_rows(ROWS) {
  typedef UNRESTRICTED unsigned Word;
  typedef UNRESTRICTED char Byte;
  for (size_t row = 0; row < height; ++row, to += to_pitch, from += from_pitch) {
    const size_t words_end = (((size_t)to | (size_t)from) & 3) == 0 ? width & ~3UL : 0;
    for (size_t at = 0; at < words_end; at += 4) {
      *(Word*)(to + at) = is_set ? (byte & 0xff) * 0x01010101U : *(const Word*)(from + at);
    }
    for (size_t at = words_end; at < width; ++at) *(Byte*)(to + at) = is_set ? (char)byte : *(const Byte*)(from + at);
  }
}

static void move_rows_after(Handle after, ROWS) {
  join(after);
  move_rows(THE_ROWS);
}

static cudaError_t transfer_later(Queue* queue, ROWS) {
  return end_work(queue, __gpubmc_spawn(move_rows_after, NULL, begin_work(queue), THE_ROWS));
}

// Whether all later work on any device follows all that is in the default stream.
static bool has_one_order(void) {
  return !__gpubmc_refers_to("cudaStreamCreateWithFlags") && __gpubmc_devices_in_use == 1 &&
         !__gpubmc_default_stream_per_thread;
}

// Who could tell that a transfer in the default stream is still under way when its call returns.
typedef enum { NOBODY, OTHER_WORK, THE_HOST_TOO } Observers;

// Where nothing can tell, the calling thread does the work itself, which is much cheaper to check.
static cudaError_t transfer(Observers observers, ROWS) {
  Queue* queue = queue_of(NULL);
  if (!__gpubmc_has_thread_records() &&
      (observers == NOBODY || (observers == OTHER_WORK && has_one_order() && queue->last == 0 && !queue->next))) {
    drain(queue->device, queue);
    move_rows(THE_ROWS);
    return cudaSuccess;
  }
  const Handle work = __gpubmc_spawn(move_rows_after, NULL, begin_work(queue), THE_ROWS);
  Progress* point = queue->progress;
  end_work(queue, work);
  if (observers == NOBODY) wait_for(work, point);
  return cudaSuccess;
}

// The call returns once pageable memory has been read into a buffer of the driver's.
static cudaError_t transfer_staged(ROWS) {
  char* buffer = __gpubmc_allocate(width * height, false, __GPUBMC_BY_RUNTIME, __GPUBMC_ANYWHERE);
  transfer(NOBODY, buffer, width, from, from_pitch, width, height, false, 0);
  return transfer_later(queue_of(NULL), to, to_pitch, buffer, width, width, height, false, 0);
}

// It comes after all earlier work, and before all later work, of the two devices and the current one.
static cudaError_t transfer_between(int to_device, int from_device, ROWS) {
  Queue* own = &default_streams[current_device()];
  Handle work = 0;
  lock_library(&queues_lock);
  for (int pass = 0; pass < 2; ++pass) {
    for (int device = 0; device < __gpubmc_devices_in_use; ++device) {
      if (device != own->device && device != to_device && device != from_device) continue;
      for (Queue* queue = &default_streams[device]; queue; queue = queue->next) {
        if (pass == 0) work = both(work, queue->last), advance(own, queue->progress);
        if (pass == 1) queue->last = work, queue->progress = own->progress;
      }
    }
    if (pass == 0) work = __gpubmc_spawn(move_rows_after, NULL, work, THE_ROWS);
  }
  unlock_library(&queues_lock);
  return cudaSuccess;
}

// Either side may claim pinned and managed memory, and the direction decides what managed memory counts as.
static bool is_on_device(const void* pointer, enum cudaMemcpyKind kind, bool is_claimed) {
  const enum cudaMemoryType type = type_of(pointer);
  if (kind == cudaMemcpyDefault) return type == cudaMemoryTypeDevice;
  if (is_claimed && type == cudaMemoryTypeUnregistered)
    __gpubmc_misuse("the direction of a copy names the device, but the pointer is not to a device's memory");
  if (!is_claimed && type == cudaMemoryTypeDevice)
    __gpubmc_misuse("the direction of a copy names the host, but the pointer is to a device's memory");
  return is_claimed && type != cudaMemoryTypeHost;
}

static bool overlap(ROWS) {
  if (object_of(to) != object_of(from) || to == from) return false;
  const size_t distance = to < from ? from - to : to - from;
  if (height == 1 || to_pitch != from_pitch) return distance < width;
  const size_t row = distance / to_pitch, column = distance % to_pitch;
  return (row < height && column < width) || (row + 1 < height && to_pitch - column < width);
}

typedef struct {
  bool to_device, from_device;
} Direction;

static Direction direction_of(enum cudaMemcpyKind kind, ROWS) {
  if (overlap(THE_ROWS)) __gpubmc_misuse("the source and the destination of a copy overlap");
  return (Direction){is_on_device(to, kind, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice),
                     is_on_device(from, kind, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice)};
}

static cudaError_t check_copy(enum cudaMemcpyKind kind, ROWS) {
  if ((unsigned)kind > cudaMemcpyDefault) return refuse(cudaErrorInvalidMemcpyDirection);
  return width > to_pitch || width > from_pitch ? refuse(cudaErrorInvalidPitchValue) : cudaSuccess;
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind) {
  const int is_set = false, byte = 0;
  const cudaError_t error = check_copy(kind, THE_ROWS);
  if (error != cudaSuccess || width == 0 || height == 0) return error;
  const Direction direction = direction_of(kind, THE_ROWS);
  const enum cudaMemoryType target = type_of(to), source = type_of(from);
  const bool is_device_only = target == cudaMemoryTypeDevice && source == cudaMemoryTypeDevice;
  if (__gpubmc_devices_in_use > 1 && is_device_only && device_of(to) != device_of(from))
    return transfer_between(device_of(to), device_of(from), THE_ROWS);
  if (!has_one_order() && !__gpubmc_is_hip && target == cudaMemoryTypeDevice && source == cudaMemoryTypeUnregistered)
    return transfer_staged(THE_ROWS);
  const bool waits = !direction.to_device || !direction.from_device;
  return transfer(waits ? NOBODY : is_device_only ? OTHER_WORK : THE_HOST_TOO, THE_ROWS);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
  const int is_set = false, byte = 0;
  Queue* queue = queue_of(stream);
  const cudaError_t error = check_copy(kind, THE_ROWS);
  if (error != cudaSuccess || width == 0 || height == 0) return error;
  const Direction direction = direction_of(kind, THE_ROWS);
  transfer_later(queue, THE_ROWS);
  const bool is_managed = type_of(to) == cudaMemoryTypeManaged || type_of(from) == cudaMemoryTypeManaged;
  const bool is_on_host =
      kind == cudaMemcpyHostToHost || (!direction.to_device && !direction.from_device && !is_managed);
  return is_on_host ? drain(queue->device, queue) : cudaSuccess;
}

static cudaError_t check_set(const void* to, size_t pitch, size_t width) {
  return type_of(to) == cudaMemoryTypeUnregistered || width > pitch ? refuse(cudaErrorInvalidValue) : cudaSuccess;
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  if (width == 0 || height == 0) return cudaSuccess;
  const cudaError_t error = check_set(to, pitch, width);
  if (error != cudaSuccess) return error;
  const enum cudaMemoryType type = type_of(to);
  const Observers observers = type == cudaMemoryTypeHost     ? NOBODY
                              : type == cudaMemoryTypeDevice ? OTHER_WORK
                                                             : THE_HOST_TOO;
  return transfer(observers, to, pitch, NULL, 0, width, height, true, byte);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream) {
  Queue* queue = queue_of(stream);
  if (width == 0 || height == 0) return cudaSuccess;
  const cudaError_t error = check_set(to, pitch, width);
  return error != cudaSuccess ? error : transfer_later(queue, to, pitch, NULL, 0, width, height, true, byte);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, enum cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}
cudaError_t cudaMemset(void* to, int byte, size_t size) { return cudaMemset2D(to, size, byte, size, 1); }
cudaError_t cudaMemsetAsync(void* to, int byte, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(to, size, byte, size, 1, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
  if (!is_device(to_device) || !is_device(from_device)) return refuse(cudaErrorInvalidDevice);
  if (size == 0) return cudaSuccess;
  direction_of(cudaMemcpyDeviceToDevice, to, size, from, size, size, 1, false, 0);
  return transfer_between(to_device, from_device, to, size, from, size, size, 1, false, 0);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t size,
                                cudaStream_t stream) {
  if (!is_device(to_device) || !is_device(from_device)) return refuse(cudaErrorInvalidDevice);
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

// `with_host` is the one direction that is allowed besides those that any copy of a symbol may have.
static cudaError_t find_symbol(char** place, const void* symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
                               enum cudaMemcpyKind with_host) {
  const cudaError_t error = cudaGetSymbolAddress((void**)place, symbol);
  if (error != cudaSuccess) return error;
  const size_t extent = __gpubmc_size_of_variable(symbol);
  if (offset > extent || size > extent - offset) __gpubmc_misuse("a copy goes beyond the end of its symbol");
  if (kind != with_host && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return refuse(cudaErrorInvalidMemcpyDirection);
  return *place += offset, cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  char* to;
  const cudaError_t error = find_symbol(&to, symbol, size, offset, kind, cudaMemcpyHostToDevice);
  return error != cudaSuccess ? error : cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, enum cudaMemcpyKind kind) {
  char* from;
  const cudaError_t error = find_symbol(&from, symbol, size, offset, kind, cudaMemcpyDeviceToHost);
  return error != cudaSuccess ? error : cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream) {
  char* to;
  const cudaError_t error = find_symbol(&to, symbol, size, offset, kind, cudaMemcpyHostToDevice);
  return error != cudaSuccess ? error : cudaMemcpyAsync(to, from, size, kind, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
  char* from;
  const cudaError_t error = find_symbol(&from, symbol, size, offset, kind, cudaMemcpyDeviceToHost);
  return error != cudaSuccess ? error : cudaMemcpyAsync(to, from, size, kind, stream);
}

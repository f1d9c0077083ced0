// CUDA's kinds of memory: allocations, registered host memory, a device's variables, and who may reach each.
#pragma once

#include "cuda_streams.h"

// For each object its cudaMemoryType, above that its device, and above that these flags.
enum { kTypes = 4, kFromPool = kTypes * __GPUBMC_MAX_DEVICES, kVariable = 2 * kFromPool };
static unsigned char allocations[__GPUBMC_MAX_OBJECTS];

typedef struct Range {
  const char* start;
  size_t size;
  int device;
  unsigned resets;  // of that device, which takes the range with it
  struct Range* next;
} Range;

// For each object, what cudaHostRegister has made of it.
static Range* registered[__GPUBMC_MAX_OBJECTS];

// Whether the first device has been given access to the second.
static bool peers[__GPUBMC_MAX_DEVICES][__GPUBMC_MAX_DEVICES];

// The link to the range that shares a byte with this one, or else to the end of the list.
static Range** range_over(const char* start, size_t size) {
  Range** link = &registered[object_of(start)];
  for (Range* range; (range = *link) != NULL; link = &range->next) {
    const bool overlaps = (size_t)(start - range->start) < range->size || (size_t)(range->start - start) < size;
    if (overlaps && range->resets == resets_of(range->device)) break;
  }
  return link;
}

static bool is_registered(const void* pointer) {
  return __gpubmc_refers_to("cudaHostRegister") && *range_over(pointer, 1) != NULL;
}

static enum cudaMemoryType type_of(const void* pointer) {
  return is_registered(pointer) ? cudaMemoryTypeHost : allocations[object_of(pointer)] % kTypes;
}

static int device_of(const void* pointer) { return allocations[object_of(pointer)] / kTypes % __GPUBMC_MAX_DEVICES; }
static bool has_flag(const void* pointer, int flag) { return (allocations[object_of(pointer)] & flag) != 0; }

static void classify(const void* pointer, enum cudaMemoryType type, int device, int flags) {
  allocations[object_of(pointer)] = (unsigned char)(flags + device * kTypes + type);
}

// Whether a call has let this device reach memory that lives elsewhere. passes/grants.cpp asks before each access of a
// kernel. A pool has permissions of its own.
OUT_OF_LINE bool __gpubmc_is_granted(const void* pointer, int device) {
  if (is_registered(pointer)) return true;
  if (!__gpubmc_refers_to("cudaDeviceEnablePeerAccess") || type_of(pointer) != cudaMemoryTypeDevice) return false;
  return !has_flag(pointer, kFromPool) && peers[device][device_of(pointer)];
}

typedef struct Owned {
  void* memory;
  struct Owned* next;
} Owned;

// What cudaDeviceReset must free, if the program has that call: each device's allocations, less those that are gone.
static Owned* owned[__GPUBMC_MAX_DEVICES];
static bool is_released[__GPUBMC_MAX_OBJECTS];

static void own(void* memory, int device) {
  if (!__gpubmc_refers_to("cudaDeviceReset")) return;
  Owned* entry = allocate_state(sizeof *entry);
  lock_library(&queues_lock);
  *entry = (Owned){memory, owned[device]};
  owned[device] = entry;
  unlock_library(&queues_lock);
}

static void disown(const void* memory) {
  if (__gpubmc_refers_to("cudaDeviceReset")) is_released[object_of(memory)] = true;
}

static void free_all_of(int device) {
  for (; owned[device] != NULL; owned[device] = owned[device]->next) {
    void* memory = owned[device]->memory;
    if (!is_released[object_of(memory)]) __gpubmc_free(memory, __GPUBMC_BY_RUNTIME);
  }
}

static cudaError_t allocate(void** memory, size_t size, enum cudaMemoryType type, int device, int flags) {
  static const size_t kBeyondAnyDevice = 1UL << 39;
  if (memory == NULL) return refuse(cudaErrorInvalidValue);
  if (size >= kBeyondAnyDevice) return *memory = NULL, refuse(cudaErrorMemoryAllocation);
  __gpubmc_assumes(__GPUBMC_MEMORY_SUFFICES);
  const int home = type == cudaMemoryTypeDevice ? __GPUBMC_ON_DEVICE + device : __GPUBMC_ANYWHERE;
  void* pointer = __gpubmc_allocate(size, false, __GPUBMC_BY_RUNTIME, home);
  classify(pointer, type, device, flags);
  if (flags != kFromPool) own(pointer, device);
  return *memory = pointer, cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, size_t size) {
  return allocate(memory, size, cudaMemoryTypeDevice, current_device(), 0);
}

cudaError_t cudaMallocHost(void** memory, size_t size) {
  return allocate(memory, size, cudaMemoryTypeHost, current_device(), 0);
}

cudaError_t cudaHostAlloc(void** memory, size_t size, unsigned flags) { return cudaMallocHost(memory, size); }

cudaError_t cudaMallocManaged(void** memory, size_t size, unsigned flags) {
  if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return refuse(cudaErrorInvalidValue);
  return allocate(memory, size, cudaMemoryTypeManaged, current_device(), 0);
}

cudaError_t cudaMallocPitch(void** memory, size_t* pitch, size_t width, size_t height) {
  __gpubmc_assumes("a pitch is the width rounded up to 512 bytes");
  const size_t rounded = (width + 511) / 512 * 512;
  *pitch = rounded;
  return cudaMalloc(memory, rounded * height);
}

// The allocation is a write in its stream, with which a use that does not follow it races.
static void allocate_after(Handle after, char* memory, size_t size) {
  join(after);
  for (size_t at = 0; at < size / 4; ++at) ((UNRESTRICTED unsigned*)memory)[at] = __VERIFIER_nondet_uint();
  for (size_t at = size & ~3UL; at < size; ++at) ((UNRESTRICTED char*)memory)[at] = (char)__VERIFIER_nondet_uint();
}

cudaError_t cudaMallocAsync(void** memory, size_t size, cudaStream_t stream) {
  Queue* queue = queue_of(stream);
  const int device = __gpubmc_devices_in_use == 1 ? 0 : queue->device;
  const cudaError_t error = allocate(memory, size, cudaMemoryTypeDevice, device, kFromPool);
  if (error != cudaSuccess) return error;
  return end_work(queue, __gpubmc_spawn(allocate_after, NULL, begin_work(queue), *memory, size));
}

cudaError_t cudaHostRegister(void* memory, size_t size, unsigned flags) {
  if (memory == NULL || size == 0 || allocations[object_of(memory)] != 0) return refuse(cudaErrorInvalidValue);
  if (flags & cudaHostRegisterReadOnly) __gpubmc_assumes("no kernel writes memory that is registered as read-only");
  Range** link = range_over(memory, size);
  if (*link != NULL) return refuse(cudaErrorHostMemoryAlreadyRegistered);
  Range* range = allocate_state(sizeof *range);
  *range = (Range){memory, size, current_device(), resets_of(current_device()), NULL};
  return *link = range, cudaSuccess;
}

// Giving memory up waits for the devices that may be using it.
static OUT_OF_LINE void drain_users(const void* memory) {
  const bool is_shared = type_of(memory) != cudaMemoryTypeDevice;
  const int owner = device_of(memory), current = current_device();
  for (int device = 0; device < __gpubmc_devices_in_use; ++device) {
    if (is_shared || device == owner || device == current) drain(device, NULL);
  }
}

cudaError_t cudaHostUnregister(void* memory) {
  Range** link = range_over(memory, 1);
  if (*link == NULL) return refuse(cudaErrorHostMemoryNotRegistered);
  if ((*link)->start != memory) return refuse(cudaErrorInvalidValue);
  drain_users(memory);
  return *link = (*link)->next, cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  const enum cudaMemoryType type = type_of(host);
  if (flags != 0 || (type != cudaMemoryTypeHost && type != cudaMemoryTypeManaged)) return refuse(cudaErrorInvalidValue);
  return *device = host, cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes* attributes, void* pointer) {
  const enum cudaMemoryType type = type_of(pointer);
  const bool is_known = type != cudaMemoryTypeUnregistered;
  const bool is_in_reach = type != cudaMemoryTypeDevice || device_of(pointer) == current_device() ||
                           __gpubmc_is_granted(pointer, current_device());
  *attributes = (struct cudaPointerAttributes){type, is_known ? device_of(pointer) : cudaInvalidDeviceId,
                                               is_known && is_in_reach ? pointer : NULL,
                                               type == cudaMemoryTypeDevice ? NULL : pointer};
  return cudaSuccess;
}

// ROCm's two calls are one, and free either kind.
static cudaError_t release_memory(void* memory, bool as_pinned) {
  if (memory == NULL) return cudaSuccess;
  const enum cudaMemoryType type = allocations[object_of(memory)] % kTypes;
  const bool is_right_call = __gpubmc_is_hip || as_pinned == (type == cudaMemoryTypeHost);
  if (type == cudaMemoryTypeUnregistered || has_flag(memory, kVariable) || !is_right_call)
    return refuse(cudaErrorInvalidValue);
  if (__gpubmc_is_hip || !has_flag(memory, kFromPool)) drain_users(memory);
  disown(memory);
  return __gpubmc_free(memory, __GPUBMC_BY_RUNTIME), cudaSuccess;
}

cudaError_t cudaFree(void* memory) { return release_memory(memory, false); }
cudaError_t cudaFreeHost(void* memory) { return release_memory(memory, true); }

static void free_after(Handle after, void* memory) {
  join(after);
  __gpubmc_free(memory, __GPUBMC_BY_RUNTIME);
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  Queue* queue = queue_of(stream);
  if (memory == NULL) return cudaSuccess;
  if (type_of(memory) != cudaMemoryTypeDevice || has_flag(memory, kVariable)) return refuse(cudaErrorInvalidValue);
  disown(memory);
  return end_work(queue, __gpubmc_spawn(free_after, NULL, begin_work(queue), memory));
}

// host/variables.cpp generates these, and a call of __gpubmc_declare_variable for each copy of each variable.
extern const bool __gpubmc_has_variables;
void* __gpubmc_variable_at(const void* symbol, int device);  // null if that is no symbol
size_t __gpubmc_size_of_variable(const void* symbol);

// With a negative device, both sides have the variable.
void __gpubmc_declare_variable(const void* variable, int device) {
  classify(variable, device < 0 ? cudaMemoryTypeManaged : cudaMemoryTypeDevice, device < 0 ? 0 : device, kVariable);
}

static void require_variables_intact(int device) {
  if (__gpubmc_has_variables && resets_of(device) != 0)
    __gpubmc_unsupported("using a device after a reset has given its variables their first values again");
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  require_variables_intact(current_device());
  void* variable = __gpubmc_variable_at(symbol, current_device());
  if (variable == NULL) return refuse(cudaErrorInvalidSymbol);
  return *address = variable, cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  if (__gpubmc_variable_at(symbol, 0) == NULL) return refuse(cudaErrorInvalidSymbol);
  return *size = __gpubmc_size_of_variable(symbol), cudaSuccess;
}

// Hints, which are for managed memory. Those that take a stream still order it with the default one.
static cudaError_t hint(const void* memory) {
  return type_of(memory) == cudaMemoryTypeManaged || __gpubmc_is_hip ? cudaSuccess : refuse(cudaErrorInvalidValue);
}

static cudaError_t hint_in(cudaStream_t stream, const void* memory) {
  Queue* queue = queue_of(stream);
  const cudaError_t error = hint(memory);
  return error != cudaSuccess ? error : end_work(queue, begin_work(queue));
}

cudaError_t cudaMemPrefetchAsync(const void* memory, size_t size, int device, cudaStream_t stream) {
  return device == cudaCpuDeviceId || is_device(device) ? hint_in(stream, memory) : refuse(cudaErrorInvalidDevice);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* memory, size_t size, unsigned flags) {
  const bool is_legacy = queue_of(stream) == &default_streams[current_device()];
  return is_legacy && flags == cudaMemAttachSingle ? refuse(cudaErrorInvalidValue) : hint_in(stream, memory);
}

cudaError_t cudaMemAdvise(const void* memory, size_t size, int advice, int device) { return hint(memory); }

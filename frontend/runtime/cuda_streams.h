// CUDA's streams, events and launches.
//
// A stream is the handle of the last thing in it. Work whose predecessors have all been waited for starts at once; any
// other is a host thread that joins them first. So the calling thread never waits unless the real call would.
#pragma once

#include "base.h"
#include "gpubmc/cuda_host_types.h"

typedef struct CUstream_st {
  int device;
  bool is_blocking;  // it takes turns with its device's default stream
  Handle last;
  struct CUstream_st* next;  // of the device's streams, which begin with the default one
} Queue;

struct CUevent_st {
  Handle after;
};

static Queue default_streams[__GPUBMC_MAX_DEVICES] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};
static int queues_lock;

static cudaError_t refuse(cudaError_t error) { return self()->cuda_error = error; }

static void join(Handle handle) {
  if (handle != 0) __gpubmc_join(handle);
}

static void join_both(Handle first, Handle second) {
  __gpubmc_join(first);
  __gpubmc_join(second);
}

static Handle both(Handle first, Handle second) {
  if (first == 0 || first == second) return second;
  return second == 0 ? first : __gpubmc_spawn(join_both, NULL, first, second);
}

static Queue* new_queue(bool is_blocking) {
  Queue *queue = __gpubmc_allocate(sizeof *queue, false), *first = &default_streams[self()->device];
  lock_library(&queues_lock);
  *queue = (Queue){first->device, is_blocking, 0, first->next};
  first->next = queue;
  unlock_library(&queues_lock);
  return queue;
}

extern const bool __gpubmc_default_stream_per_thread;

static Queue* queue_of(cudaStream_t stream) {
  if (stream == NULL) stream = __gpubmc_default_stream_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
  if (stream == cudaStreamLegacy) return &default_streams[self()->device];
  if (stream != cudaStreamPerThread) return stream;
  Queue** own = &self()->streams[self()->device];
  return *own ? *own : (*own = new_queue(true));
}

// Whether new work in `queue` comes after what is now in `other`, a stream of the same device.
static bool follows(const Queue* queue, const Queue* other) {
  const Queue* first = &default_streams[queue->device];
  return queue == other || (queue == first && other->is_blocking) || (other == first && queue->is_blocking);
}

// Gives what new work must wait for. The queues are locked until end_work.
static Handle begin_work(Queue* queue) {
  lock_library(&queues_lock);
  Handle after = 0;
  for (const Queue* other = &default_streams[queue->device]; other; other = other->next) {
    if (follows(queue, other)) after = both(after, other->last);
  }
  return after;
}

static cudaError_t end_work(Queue* queue, Handle work) {
  queue->last = work;
  unlock_library(&queues_lock);
  return cudaSuccess;
}

// Waits for what `queue` follows, or with null for all streams of the device.
static OUT_OF_LINE cudaError_t drain(int device, const Queue* queue) {
  for (Queue *other = &default_streams[device], *next; other; other = next) {
    lock_library(&queues_lock);
    const Handle last = queue == NULL || follows(queue, other) ? other->last : 0;
    next = other->next;
    unlock_library(&queues_lock);
    join(last);
    // Another host thread would still have to wait for it.
    if (last != 0 && !__gpubmc_has_thread_records()) other->last = 0;
  }
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) { return drain(self()->device, NULL); }
cudaError_t cudaThreadSynchronize(void) { return drain(self()->device, NULL); }
cudaError_t cudaDeviceReset(void) { return drain(self()->device, NULL); }
cudaError_t cudaThreadExit(void) { return drain(self()->device, NULL); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Queue* queue = queue_of(stream);
  return drain(queue->device, queue);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return *stream = new_queue(true), cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaSuccess; }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return *stream = new_queue((flags & cudaStreamNonBlocking) == 0), cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return *event = __gpubmc_allocate(sizeof **event, true), cudaSuccess;
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) { return cudaEventCreate(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return cudaSuccess; }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  Queue* queue = queue_of(stream);
  return end_work(queue, event->after = begin_work(queue));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  Queue* queue = queue_of(stream);
  const Handle after = begin_work(queue);
  return end_work(queue, both(after, event->after));
}

static Handle recorded(cudaEvent_t event) {
  lock_library(&queues_lock);
  const Handle after = event->after;
  unlock_library(&queues_lock);
  return after;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return join(recorded(event)), cudaSuccess; }

// Work that has not been waited for may or may not be done.
static cudaError_t query(Handle work) {
  if (work != 0 && !__VERIFIER_nondet_bool()) return cudaErrorNotReady;
  return join(work), cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return query(recorded(event)); }

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const Queue* queue = queue_of(stream);
  Handle pending = 0;
  lock_library(&queues_lock);
  for (const Queue* other = &default_streams[queue->device]; other; other = other->next) {
    if (follows(queue, other)) pending |= other->last;
  }
  unlock_library(&queues_lock);
  return pending != 0 && !__VERIFIER_nondet_bool() ? cudaErrorNotReady : drain(queue->device, queue);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return *milliseconds = (__VERIFIER_nondet_uint() + 1.0f) / 1000, cudaSuccess;
}

static void run_host_function(Handle after, cudaHostFn_t function, void* argument) {
  join(after);
  function(argument);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* argument) {
  Queue* queue = queue_of(stream);
  return end_work(queue, __gpubmc_spawn(run_host_function, NULL, begin_work(queue), function, argument));
}

static void run_callback(Handle after, cudaStreamCallback_t callback, cudaStream_t stream, void* argument) {
  join(after);
  callback(stream, cudaSuccess, argument);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* argument, unsigned flags) {
  Queue* queue = queue_of(stream);
  return end_work(queue, __gpubmc_spawn(run_callback, NULL, begin_work(queue), callback, stream, argument));
}

// Each kernel has one, generated by launchers.cpp. It reads the arguments now and starts the grid once `after` is done.
typedef Handle (*Launcher)(void** arguments, Handle after, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                           unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                           int device);

// Null unless the address is that of a kernel.
Launcher __gpubmc_launcher_of(const void* kernel);

static int is_within(unsigned size, unsigned most) { return size - 1 < most; }

cudaError_t __gpubmc_start_kernel(Launcher launcher, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                                  cudaStream_t stream) {
  if (launcher == NULL) __gpubmc_unsupported("launching something that is not a kernel of these files");
  const bool is_valid = is_within(grid.x, __INT_MAX__) & is_within(grid.y, 65535) & is_within(grid.z, 65535) &
                        is_within(block.x, 1024) & is_within(block.y, 1024) & is_within(block.z, 64) &
                        is_within(block.x * block.y * block.z, 1024);
  if (!is_valid) return refuse(cudaErrorInvalidConfiguration);
  Queue* queue = queue_of(stream);
  return end_work(queue, launcher(arguments, begin_work(queue), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                  (unsigned)shared_bytes, queue->device));
}

cudaError_t cudaLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return __gpubmc_start_kernel(__gpubmc_launcher_of(kernel), grid, block, arguments, shared_bytes, stream);
}

// All blocks are resident in any launch.
cudaError_t cudaLaunchCooperativeKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes, cudaStream_t stream) {
  self()->configurations[self()->pushed++] = (Configuration){grid, block, shared_bytes, stream};
  return 0;
}

unsigned __cudaPopCallConfiguration(Dim3* grid, Dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  const Configuration* pushed = &self()->configurations[--self()->pushed];
  *grid = pushed->grid;
  *block = pushed->block;
  *shared_bytes = pushed->shared_bytes;
  *stream = pushed->stream;
  return 0;
}

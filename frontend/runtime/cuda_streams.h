// CUDA's streams.
//
// A stream is the handle of the last thing in it. Work whose predecessors have all been waited for starts at once; any
// other is a host thread that joins them first. So the calling thread never waits unless the real call would.
#pragma once

#include "cuda_errors.h"

// A point in a stream, with those before it. Kept only for a program that asks whether work is done, since the answer
// is certain once the host has waited for any later point.
typedef struct Progress {
  bool is_done;
  struct Progress *earlier, *awaited;
} Progress;

typedef struct CUstream_st {
  int device;
  bool is_blocking;  // it takes turns with its device's default stream
  bool is_destroyed;
  unsigned resets;  // of its device, when it was made
  Handle last;
  // If the last work is a grid, which a dependent launch may overlap: that grid, and what it has waited for.
  Handle last_grid, before_last_grid;
  Progress* progress;
  struct CUstream_st* next;  // of the device's streams, which begin with the default one
} Queue;

static Queue default_streams[__GPUBMC_MAX_DEVICES] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};
static int queues_lock;
static unsigned device_resets[__GPUBMC_MAX_DEVICES];

static unsigned resets_of(int device) { return __gpubmc_refers_to("cudaDeviceReset") ? device_resets[device] : 0; }

static bool keeps_progress(void) {
  return __gpubmc_refers_to("cudaStreamQuery") || __gpubmc_refers_to("cudaEventQuery") ||
         __gpubmc_refers_to("cudaEventElapsedTime");
}

static bool has_launch_attributes(void) { return __gpubmc_refers_to("__gpubmc_launch_with_attributes"); }

// These three need the queues locked.
static bool is_pending(const Progress* point) { return point != NULL && !point->is_done; }

static void advance(Queue* queue, Progress* awaited) {
  if (!keeps_progress()) return;
  Progress* point = allocate_state(sizeof *point);
  point->earlier = queue->progress;
  point->awaited = awaited;
  queue->progress = point;
}

static OUT_OF_LINE void mark_done(Progress* point) {
  for (; is_pending(point); point = point->earlier) {
    point->is_done = true;
    if (point->awaited != NULL) mark_done(point->awaited);
  }
}

static void join(Handle handle) {
  if (handle != 0) __gpubmc_join(handle);
}

static void wait_for(Handle work, Progress* point) {
  join(work);
  if (!keeps_progress()) return;
  lock_library(&queues_lock);
  mark_done(point);
  unlock_library(&queues_lock);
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
  Queue *queue = allocate_state(sizeof *queue), *first = &default_streams[current_device()];
  queue->device = first->device;
  queue->is_blocking = is_blocking;
  queue->resets = resets_of(first->device);
  lock_library(&queues_lock);
  queue->next = first->next;
  first->next = queue;
  unlock_library(&queues_lock);
  return queue;
}

extern const bool __gpubmc_default_stream_per_thread;

static Queue* queue_of(cudaStream_t stream) {
  if (stream == NULL) stream = __gpubmc_default_stream_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
  if (stream == cudaStreamLegacy) return &default_streams[current_device()];
  if (stream == cudaStreamPerThread) {
    Queue** own = &self()->streams[current_device()];
    return *own ? *own : (*own = new_queue(true));
  }
  if (stream->is_destroyed) __gpubmc_misuse("use of a stream after it is destroyed");
  if (stream->resets != resets_of(stream->device)) __gpubmc_misuse("use of a stream after its device is reset");
  return stream;
}

// Whether new work in `queue` comes after what is now in `other`, a stream of the same device.
static bool follows(const Queue* queue, const Queue* other) {
  const Queue* first = &default_streams[queue->device];
  return queue == other || (queue == first && other->is_blocking) || (other == first && queue->is_blocking);
}

// The queues must be locked.
static Handle awaited_by_new_work(Queue* queue, bool overlaps) {
  Handle after = 0;
  for (const Queue* other = &default_streams[queue->device]; other; other = other->next) {
    if (!follows(queue, other)) continue;
    after = both(after, overlaps && other == queue ? other->before_last_grid : other->last);
    advance(queue, other == queue ? NULL : other->progress);
  }
  return after;
}

// Gives what new work must wait for. The queues are locked until end_work.
static Handle begin_work(Queue* queue) {
  lock_library(&queues_lock);
  return awaited_by_new_work(queue, false);
}

// For what leaves the last grid open to overlap.
static cudaError_t end_point(Queue* queue, Handle work) {
  queue->last = work;
  unlock_library(&queues_lock);
  return cudaSuccess;
}

static cudaError_t end_work(Queue* queue, Handle work) {
  if (has_launch_attributes()) queue->last_grid = 0;
  return end_point(queue, work);
}

// Waits for what `queue` follows, or with null for all streams of the device.
static OUT_OF_LINE cudaError_t drain(int device, const Queue* queue) {
  for (Queue *other = &default_streams[device], *next; other; other = next) {
    lock_library(&queues_lock);
    const bool is_awaited = queue == NULL || follows(queue, other);
    const Handle last = is_awaited ? other->last : 0;
    Progress* point = is_awaited && keeps_progress() ? other->progress : NULL;
    next = other->next;
    unlock_library(&queues_lock);
    wait_for(last, point);
    // Another host thread would still have to wait for it.
    if (last != 0 && !__gpubmc_has_thread_records()) other->last = 0;
  }
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) { return drain(current_device(), NULL); }
cudaError_t cudaThreadSynchronize(void) { return drain(current_device(), NULL); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Queue* queue = queue_of(stream);
  return drain(queue->device, queue);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return *stream = new_queue(true), cudaSuccess; }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags > cudaStreamNonBlocking) return refuse(cudaErrorInvalidValue);
  return *stream = new_queue(flags != cudaStreamNonBlocking), cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return cudaStreamCreateWithFlags(stream, flags);
}

// Its work goes on, and stays among that of its device.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (stream == NULL || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
    return refuse(cudaErrorInvalidResourceHandle);
  queue_of(stream)->is_destroyed = true;
  return cudaSuccess;
}

// Work that has not been waited for may or may not be done.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const Queue* queue = queue_of(stream);
  bool has_work = false;
  lock_library(&queues_lock);
  for (const Queue* other = &default_streams[queue->device]; other; other = other->next) {
    if (follows(queue, other)) has_work |= is_pending(other->progress);
  }
  unlock_library(&queues_lock);
  return has_work && !__VERIFIER_nondet_bool() ? cudaErrorNotReady : drain(queue->device, queue);
}

static Record* record_of_callback(void) {
  if (!__gpubmc_has_thread_records()) return NULL;
  Record* record = allocate_state(sizeof *record);
  record->is_callback = true;
  return record;
}

static void run_host_function(Handle after, cudaHostFn_t function, void* argument) {
  join(after);
  function(argument);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* argument) {
  if (function == NULL) return refuse(cudaErrorInvalidValue);
  Queue* queue = queue_of(stream);
  Record* record = record_of_callback();
  return end_work(queue, __gpubmc_spawn(run_host_function, record, begin_work(queue), function, argument));
}

static void run_callback(Handle after, cudaStreamCallback_t callback, cudaStream_t stream, void* argument) {
  join(after);
  callback(stream, cudaSuccess, argument);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* argument, unsigned flags) {
  if (callback == NULL || flags != 0) return refuse(cudaErrorInvalidValue);
  Queue* queue = queue_of(stream);
  Record* record = record_of_callback();
  return end_work(queue, __gpubmc_spawn(run_callback, record, begin_work(queue), callback, stream, argument));
}

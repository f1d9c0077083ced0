// CUDA's events. Each holds what its stream had to wait for when it was last recorded.
#pragma once

#include "cuda_streams.h"

typedef struct CUevent_st {
  int device;
  bool has_timing, is_recorded, is_destroyed;
  unsigned resets;  // of its device, when it was made
  Handle after;
  Progress* progress;
} Event;

static bool is_event(const Event* event) {
  if (event == NULL) return false;
  if (event->is_destroyed) __gpubmc_misuse("use of an event after it is destroyed");
  if (event->resets != resets_of(event->device)) __gpubmc_misuse("use of an event after its device is reset");
  return true;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned flags) {
  Event* event = allocate_state(sizeof *event);
  event->device = current_device();
  event->has_timing = (flags & cudaEventDisableTiming) == 0;
  event->resets = resets_of(event->device);
  return *handle = event, cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  if (!is_event(event)) return refuse(cudaErrorInvalidResourceHandle);
  return event->is_destroyed = true, cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  Queue* queue = queue_of(stream);
  if (!is_event(event) || event->device != queue->device) return refuse(cudaErrorInvalidResourceHandle);
  event->after = begin_work(queue);
  event->progress = queue->progress;
  event->is_recorded = true;
  return end_point(queue, event->after);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  Queue* queue = queue_of(stream);
  if (!is_event(event)) return refuse(cudaErrorInvalidResourceHandle);
  const Handle after = begin_work(queue);
  advance(queue, event->progress);
  if (has_launch_attributes() && queue->last_grid != 0)
    queue->before_last_grid = both(queue->before_last_grid, event->after);
  return end_point(queue, both(after, event->after));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (!is_event(event)) return refuse(cudaErrorInvalidResourceHandle);
  lock_library(&queues_lock);
  const Handle after = event->after;
  Progress* point = event->progress;
  unlock_library(&queues_lock);
  return wait_for(after, point), cudaSuccess;
}

// An event that has not been waited for may or may not be complete.
static bool is_ready(const Event* event) {
  lock_library(&queues_lock);
  const bool is_certain = !is_pending(event->progress);
  unlock_library(&queues_lock);
  return is_certain || __VERIFIER_nondet_bool();
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  if (!is_event(event)) return refuse(cudaErrorInvalidResourceHandle);
  return is_ready(event) ? cudaEventSynchronize(event) : cudaErrorNotReady;
}

static bool has_time(const Event* event) {
  if (!is_event(event)) return false;
  lock_library(&queues_lock);
  const bool is_recorded = event->is_recorded;
  unlock_library(&queues_lock);
  return is_recorded && event->has_timing;
}

// Unlike a query, its success is not promised to order anything.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  if (!has_time(start) || !has_time(stop) || start->device != stop->device)
    return refuse(cudaErrorInvalidResourceHandle);
  if (!is_ready(start) || !is_ready(stop)) return cudaErrorNotReady;
  __gpubmc_assumes("between two events, 1 microsecond to 71 minutes pass");
  return *milliseconds = (__VERIFIER_nondet_uint() + 1.0f) / 1000, cudaSuccess;
}

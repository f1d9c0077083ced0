// What every call of the CUDA runtime shares: the current device, the last error, and the failures that a program
// overlooks. host/calls.cpp adds the calls of the functions named __gpubmc_*.
#pragma once

#include "base.h"
#include "gpubmc/cuda_host_types.h"

extern const bool __gpubmc_is_hip;
extern const bool __gpubmc_excuses_empty_launches;  // under --from, where sizes may be open
extern const int __gpubmc_devices_in_use;           // every device that the program can make current is below this

static int current_device(void) { return __gpubmc_devices_in_use == 1 ? 0 : self()->device; }

// A program that does not ask how many devices there are is taken to know.
static bool is_device(int device) {
  return (unsigned)device < (__gpubmc_refers_to("cudaGetDeviceCount") ? __GPUBMC_DEVICES_TOLD : __GPUBMC_MAX_DEVICES);
}

static cudaError_t refuse(cudaError_t error) { return self()->cuda_error = error; }

cudaError_t cudaPeekAtLastError(void) { return self()->cuda_error; }

cudaError_t cudaGetLastError(void) {
  const cudaError_t error = self()->cuda_error;
  if (error != cudaSuccess) self()->cuda_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "error"; }
const char* cudaGetErrorName(cudaError_t error) { return error == cudaSuccess ? "cudaSuccess" : "cudaError"; }

// Follows a launch, or a question for the last error, whose result the program uses.
void __gpubmc_notice_error(cudaError_t error) {
  // A failure that has no report is that of an empty launch.
  if (__gpubmc_excuses_empty_launches && error != cudaSuccess && self()->failed_launch.report == NULL) {
    const cudaError_t excused = self()->failed_launch.error;
    __builtin_assume(error != excused);
  }
  if (error != cudaSuccess && error == self()->failed_launch.error) self()->failed_launch = (FailedLaunch){0};
}

// These follow a call whose failure the program has no means to learn of.
void __gpubmc_require_freed(cudaError_t error) {
  if (error != cudaSuccess) __gpubmc_misuse("the memory is not of the kind that this call frees, so the call fails");
}

void __gpubmc_require_transferred(cudaError_t error) {
  if (error == cudaErrorInvalidSymbol) __gpubmc_misuse("the symbol is not a device's variable, so the call fails");
  if (error == cudaErrorInvalidPitchValue) __gpubmc_misuse("a row is wider than its pitch, so the call fails");
  if (error != cudaSuccess) __gpubmc_misuse("the memory, size or direction is not valid, so the call fails");
}

// Precedes every call of the runtime, in a program whose callbacks might make one.
void __gpubmc_require_no_callback(void) {
  if (self()->is_callback) __gpubmc_misuse("a function that a stream runs must not call the runtime");
}

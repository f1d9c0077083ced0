// What all of the runtime builds on: the markers, and the record of a host thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "gpubmc/constants.h"

// For functions that are large and start no thread. All others are inlined, and so keep their caller's line.
#define OUT_OF_LINE __attribute__((noinline))
// Qualifies what a copy engine accesses: the memory of the host and of every device.
#define UNRESTRICTED __attribute__((address_space(__GPUBMC_UNRESTRICTED_SPACE)))
// Names a function or variable of the C++ library.
#define MANGLED(symbol) __asm__(symbol)
#define JOINED(a, b) a##b
#define NUMBERED(name, number) JOINED(name, number)
#define DEFINE_AS(name, symbol, Result, ...) \
  Result name(__VA_ARGS__) MANGLED(symbol);  \
  Result name(__VA_ARGS__)
// Begins the definition of the function with that mangled name.
#define DEFINE(symbol, Result, ...) DEFINE_AS(NUMBERED(member, __COUNTER__), symbol, Result, __VA_ARGS__)

// Of a thread or a grid. Zero is none.
typedef unsigned long Handle;

typedef struct {
  unsigned x, y, z;
} Dim3;

typedef struct {
  Dim3 grid, block;
  size_t shared_bytes;
  struct CUstream_st* stream;
} Configuration;

// The first launch that failed and whose error the thread has not seen.
typedef struct {
  void (*report)(void);
  int error;
} FailedLaunch;

// A program whose threads need nothing of their own has only the first.
typedef struct {
  Handle handle;
  void* result;
  int error_number;
  long microseconds;
  int device;
  int cuda_error;
  FailedLaunch failed_launch;
  bool is_callback;                                   // of a stream
  struct CUstream_st* streams[__GPUBMC_MAX_DEVICES];  // cudaStreamPerThread
  unsigned pushed;
  Configuration configurations[4];  // the arguments of a launch may themselves launch
} Record;

bool __gpubmc_has_thread_records(void);
bool __gpubmc_refers_to(const char* function);
Record* __gpubmc_thread_record(void);
Handle __gpubmc_spawn(void* function, Record* record, ...);
void __gpubmc_join(Handle);
_Noreturn void __gpubmc_exit(void);
_Noreturn void __gpubmc_fail(const char* message);
_Noreturn void __gpubmc_unsupported(const char* what);
_Noreturn void __gpubmc_misuse(const char* message);
_Noreturn void __gpubmc_misuse_collective(const char* message);
_Noreturn void __gpubmc_undecided(const char* reason);
void __gpubmc_assumes(const char* text);
void* __gpubmc_allocate(size_t size, bool zeroed, int allocator, int home);
void __gpubmc_free(void*, int allocator);
unsigned __gpubmc_object_of(const void*);
void (*__gpubmc_copy_here(void (*function)(void)))(void);
bool __gpubmc_counted_barrier(void* name, unsigned count);
void __gpubmc_store(int*, int value, int order, int scope);
bool __gpubmc_compare_exchange(int*, int* expected, int desired, bool weak, int order, int failure, int scope);

bool __VERIFIER_nondet_bool(void);
unsigned __VERIFIER_nondet_uint(void);
void* malloc(size_t);
void free(void*);
void* memcpy(void*, const void*, size_t);
void* memset(void*, int, size_t);

static Record first_thread;

static Record* self(void) {
  Record* record = __gpubmc_thread_record();
  return record ? record : &first_thread;
}

static void end_thread(void) {
  if (__gpubmc_refers_to("__gpubmc_kernel_at") && self()->failed_launch.report != NULL) self()->failed_launch.report();
}

// Zeroed memory of the runtime's own, which the program cannot free.
static void* allocate_state(size_t size) {
  return __gpubmc_allocate(size, true, __GPUBMC_BY_RUNTIME, __GPUBMC_ANYWHERE);
}

// Indexes the tables that hold a fact about each allocation.
static size_t object_of(const void* pointer) { return __gpubmc_object_of(pointer); }

static bool try_lock(int* lock) {
  int open = 0;
  return __gpubmc_compare_exchange(lock, &open, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, __GPUBMC_SYSTEM);
}

static void acquire(int* lock) {
  while (!try_lock(lock)) {
  }
}

static void release(int* lock) { __gpubmc_store(lock, 0, __ATOMIC_RELEASE, __GPUBMC_SYSTEM); }

// The locks of a library's own state, which a program with one host thread is spared.
static void lock_library(int* lock) {
  if (__gpubmc_has_thread_records()) acquire(lock);
}

static void unlock_library(int* lock) {
  if (__gpubmc_has_thread_records()) release(lock);
}

// POSIX threads. Each object is at least as large and as aligned in every C library as the type that stands for it
// here, and its static initialiser is all zeros. Library synchronisation has system scope whatever the annotations say.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "gpubmc/constants.h"

enum { BUSY = 16, SERIAL_THREAD = -1 };

typedef unsigned long Handle;
typedef void* (*Routine)(void*);

// A pthread_t is the thread's handle or, in a program that asks for results or identities, its record's address.
typedef struct {
  Handle handle;
  void* result;
} Record;

bool __gpubmc_has_thread_records(void);
Record* __gpubmc_thread_record(void);
Handle __gpubmc_spawn(void* function, Record* record, ...);
void __gpubmc_join(Handle);
_Noreturn void __gpubmc_exit(void);
void* __gpubmc_allocate(size_t size, bool zeroed);
bool __gpubmc_counted_barrier(void* name, unsigned count);
void __gpubmc_store(int*, int value, int order, int scope);
bool __gpubmc_compare_exchange(int*, int* expected, int desired, bool weak, int order, int failure, int scope);

static Record first_thread;

static void run_thread(Routine routine, void* argument) {
  void* result = routine(argument);
  __gpubmc_thread_record()->result = result;
}

int pthread_create(Handle* thread, const void* attributes, Routine routine, void* argument) {
  if (!__gpubmc_has_thread_records()) {
    *thread = __gpubmc_spawn(routine, NULL, argument);
    return 0;
  }
  Record* record = __gpubmc_allocate(sizeof *record, true);
  *thread = (Handle)record;
  record->handle = __gpubmc_spawn(run_thread, record, routine, argument);
  return 0;
}

int pthread_join(Handle thread, void** result) {
  if (!__gpubmc_has_thread_records()) {
    __gpubmc_join(thread);
    return 0;
  }
  __gpubmc_join(((Record*)thread)->handle);
  if (result) *result = ((Record*)thread)->result;
  return 0;
}

Handle pthread_self(void) {
  Record* record = __gpubmc_thread_record();
  return (Handle)(record ? record : &first_thread);
}

_Noreturn void pthread_exit(void* result) {
  if (__gpubmc_has_thread_records()) ((Record*)pthread_self())->result = result;
  __gpubmc_exit();
}

int pthread_equal(Handle a, Handle b) { return a == b; }
int pthread_detach(Handle thread) { return 0; }
int pthread_attr_init(void* attributes) { return 0; }
int pthread_attr_destroy(void* attributes) { return 0; }
int pthread_attr_setdetachstate(void* attributes, int state) { return 0; }
int pthread_attr_setstacksize(void* attributes, size_t size) { return 0; }

static bool try_lock(int* lock) {
  int open = 0;
  return __gpubmc_compare_exchange(lock, &open, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, __GPUBMC_SYSTEM);
}

int pthread_mutex_init(int* lock, const void* attributes) { return *lock = 0; }
int pthread_mutex_destroy(int* lock) { return 0; }
int pthread_mutex_trylock(int* lock) { return try_lock(lock) ? 0 : BUSY; }

int pthread_mutex_lock(int* lock) {
  while (!try_lock(lock)) {
  }
  return 0;
}

int pthread_mutex_unlock(int* lock) {
  __gpubmc_store(lock, 0, __ATOMIC_RELEASE, __GPUBMC_SYSTEM);
  return 0;
}

int pthread_spin_init(int* lock, int shared) { return *lock = 0; }
int pthread_spin_destroy(int* lock) { return 0; }
int pthread_spin_trylock(int* lock) { return pthread_mutex_trylock(lock); }
int pthread_spin_lock(int* lock) { return pthread_mutex_lock(lock); }
int pthread_spin_unlock(int* lock) { return pthread_mutex_unlock(lock); }

int pthread_barrier_init(unsigned* barrier, const void* attributes, unsigned count) {
  enum { INVALID = 22 };
  if (count == 0) return INVALID;
  *barrier = count;
  return 0;
}

int pthread_barrier_destroy(unsigned* barrier) { return 0; }
int pthread_barrier_wait(unsigned* barrier) { return __gpubmc_counted_barrier(barrier, *barrier) ? SERIAL_THREAD : 0; }

// The guard of a C++ static local. The compiler tests its first byte inline, at the annotated scope, so that byte
// stays 0 and every thread comes here.
typedef struct {
  char tested_inline;
  bool is_done;
  int lock;
} Guard;

int __cxa_guard_acquire(Guard* guard) {
  pthread_mutex_lock(&guard->lock);
  if (!guard->is_done) return 1;
  return pthread_mutex_unlock(&guard->lock);
}

void __cxa_guard_release(Guard* guard) {
  guard->is_done = true;
  pthread_mutex_unlock(&guard->lock);
}

// POSIX threads. Each object is at least as large and as aligned in every C library as the type that stands for it
// here, and its static initialiser is all zeros, but for the kind of a mutex.
// Library synchronisation has system scope whatever the annotations say.
#pragma once

#include "base.h"

enum { BUSY = 16, SERIAL_THREAD = -1 };

typedef void* (*Routine)(void*);

static void run_thread(Routine routine, void* argument) {
  void* result = routine(argument);
  __gpubmc_thread_record()->result = result;
  end_thread();
}

// A pthread_t is the thread's handle or, in a program that has records, its record's address.
int pthread_create(Handle* thread, const void* attributes, Routine routine, void* argument) {
  if (!__gpubmc_has_thread_records()) {
    *thread = __gpubmc_spawn(routine, NULL, argument);
    return 0;
  }
  Record* record = allocate_state(sizeof *record);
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

Handle pthread_self(void) { return (Handle)self(); }

_Noreturn void pthread_exit(void* result) {
  if (__gpubmc_has_thread_records()) self()->result = result;
  end_thread();
  __gpubmc_exit();
}

int pthread_equal(Handle a, Handle b) { return a == b; }
int pthread_detach(Handle thread) { return 0; }
int pthread_attr_init(void* attributes) { return 0; }
int pthread_attr_destroy(void* attributes) { return 0; }
int pthread_attr_setdetachstate(void* attributes, int state) { return 0; }
int pthread_attr_setstacksize(void* attributes, size_t size) { return 0; }

// The kind is where glibc has it, since the static initialiser of std::recursive_mutex sets it.
typedef struct {
  int lock, depth, owner, unused, kind;
} Mutex;

enum { RECURSIVE = 1, ERROR_CHECKING = 2 };

int load_owner(int*, int order, int scope) MANGLED("__gpubmc_load.owner");

// Zero unless the mutex is recursive.
static int name_as_owner(const Mutex* mutex) {
  if (mutex->kind == ERROR_CHECKING) __gpubmc_unsupported("an error-checking mutex");
  if (mutex->kind != RECURSIVE) return 0;
  if (!__gpubmc_has_thread_records() && __gpubmc_refers_to("pthread_create"))
    __gpubmc_unsupported("a recursive mutex that is made in this way");
  return (int)object_of(self());
}

static bool is_held_by(Mutex* mutex, int name) {
  return name != 0 && load_owner(&mutex->owner, __ATOMIC_RELAXED, __GPUBMC_SYSTEM) == name;
}

static int enter(Mutex* mutex, int name) {
  if (name != 0 && ++mutex->depth == 1) __gpubmc_store(&mutex->owner, name, __ATOMIC_RELAXED, __GPUBMC_SYSTEM);
  return 0;
}

int pthread_mutexattr_init(int* kind) { return *kind = 0; }
int pthread_mutexattr_destroy(int* kind) { return 0; }
int pthread_mutexattr_settype(int* kind, int wanted) { return *kind = wanted, 0; }

int pthread_mutex_init(Mutex* mutex, const int* kind) {
  mutex->lock = 0;
  mutex->kind = kind != NULL ? *kind : 0;
  if (kind != NULL) mutex->depth = mutex->owner = 0;
  return 0;
}

int pthread_mutex_destroy(Mutex* mutex) { return 0; }

int pthread_mutex_trylock(Mutex* mutex) {
  const int name = name_as_owner(mutex);
  return is_held_by(mutex, name) || try_lock(&mutex->lock) ? enter(mutex, name) : BUSY;
}

int pthread_mutex_lock(Mutex* mutex) {
  const int name = name_as_owner(mutex);
  if (!is_held_by(mutex, name)) acquire(&mutex->lock);
  return enter(mutex, name);
}

int pthread_mutex_unlock(Mutex* mutex) {
  const int name = name_as_owner(mutex);
  if (name != 0) {
    if (!is_held_by(mutex, name)) __gpubmc_misuse("a recursive mutex is unlocked by a thread that does not hold it");
    if (--mutex->depth > 0) return 0;
    __gpubmc_store(&mutex->owner, 0, __ATOMIC_RELAXED, __GPUBMC_SYSTEM);
  }
  return release(&mutex->lock), 0;
}

int pthread_spin_init(int* lock, int shared) { return *lock = 0; }
int pthread_spin_destroy(int* lock) { return 0; }
int pthread_spin_trylock(int* lock) { return try_lock(lock) ? 0 : BUSY; }
int pthread_spin_lock(int* lock) { return acquire(lock), 0; }
int pthread_spin_unlock(int* lock) { return release(lock), 0; }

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
  acquire(&guard->lock);
  if (!guard->is_done) return 1;
  return release(&guard->lock), 0;
}

void __cxa_guard_release(Guard* guard) {
  guard->is_done = true;
  release(&guard->lock);
}

// std::thread. Its state is an object whose virtual functions are two destructors and the body.
typedef struct ThreadState {
  void (**functions)(struct ThreadState*);
} ThreadState;

static void* run_state(void* state) {
  ((ThreadState*)state)->functions[2](state);
  ((ThreadState*)state)->functions[1](state);
  return NULL;
}

DEFINE("_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE", void, Handle* thread,
       ThreadState** owner) {
  ThreadState* state = *owner;
  *owner = NULL;
  pthread_create(thread, NULL, run_state, state);
}

DEFINE("_ZNSt6thread4joinEv", void, Handle* thread) {
  pthread_join(*thread, NULL);
  *thread = 0;
}

DEFINE("_ZNSt6thread6detachEv", void, Handle* thread) { *thread = 0; }
DEFINE("_ZNSt6thread6_StateD2Ev", void, ThreadState* state) {}
DEFINE("_ZNSt6thread20hardware_concurrencyEv", unsigned, void) {
  __gpubmc_assumes("the program is told of 2 hardware threads");
  return 2;
}

const char __libc_single_threaded = 0;
void* const state_functions[5] MANGLED("_ZTVNSt6thread6_StateE") = {0};

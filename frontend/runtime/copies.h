// PTX's `cp.async`: an agent copies 4, 8 or 16 bytes from global to shared memory.
#pragma once

#include "mbarriers.h"

static SHARED char __gpubmc_own_block;  // never accessed

static bool is_in_own_block(const void* pointer) {
  return __gpubmc_rank_of(pointer) == __gpubmc_rank_of((void*)&__gpubmc_own_block);
}

// The first `bytes` bytes of a word, padded with zeros.
static unsigned long read_start(const char* from, int bytes) {
  if (bytes <= 0) return 0;
  if (bytes >= 8) return *(const unsigned long*)from;
  unsigned long word = bytes & 4 ? *(const unsigned*)from : 0;
  if (bytes & 2) word |= (unsigned long)*(const unsigned short*)(from + (bytes & 4)) << 8 * (bytes & 4);
  if (bytes & 1) word |= (unsigned long)(unsigned char)from[bytes & 6] << 8 * (bytes & 6);
  return word;
}

#define DESTINATION(Word, size) ((Word*)__gpubmc_qualified(to, __GPUBMC_IN_SHARED | __GPUBMC_IN_OWN_BLOCK, size))
#define SOURCE(Word, size) ((const Word*)__gpubmc_qualified(from, __GPUBMC_IN_GLOBAL, size))

#define DEFINE_COPIES(size, Word)                                                                   \
  static void copy_##size(void* to, const void* from) {                                             \
    Word* destination = DESTINATION(Word, size);                                                    \
    const Word* source = SOURCE(Word, size);                                                        \
    destination[0] = source[0];                                                                     \
    if (size > sizeof(Word)) destination[1] = source[1];                                            \
  }                                                                                                 \
  static void copy_padded_##size(void* to, const void* from, int bytes) {                           \
    if (bytes == size) return copy_##size(to, from);                                                \
    if (bytes != 0 && (size_t)from % size != 0)                                                     \
      __gpubmc_misuse("the source of an asynchronous copy is not aligned to the size of the copy"); \
    Word* destination = DESTINATION(Word, size);                                                    \
    destination[0] = read_start(SOURCE(char, 1), bytes);                                            \
    if (size > sizeof(Word)) destination[1] = read_start(SOURCE(char, 1) + 8, bytes - 8);           \
  }

DEFINE_COPIES(4, unsigned)
DEFINE_COPIES(8, unsigned long)
DEFINE_COPIES(16, unsigned long)

#define ISSUE_BY_SIZE(size, function, ...)                                          \
  switch (size) {                                                                   \
    case 4: __gpubmc_issue(__GPUBMC_COPY, function##4, __VA_ARGS__); break;         \
    case 8: __gpubmc_issue(__GPUBMC_COPY, function##8, __VA_ARGS__); break;         \
    case 16: __gpubmc_issue(__GPUBMC_COPY, function##16, __VA_ARGS__); break;       \
    default: __gpubmc_misuse("the size of an asynchronous copy is not 4, 8 or 16"); \
  }

void __gpubmc_copy_async(void* to, const void* from, unsigned size) { ISSUE_BY_SIZE(size, copy_, to, from) }

// Reads only `bytes` bytes, and writes zeros after them.
void __gpubmc_copy_async_padded(void* to, const void* from, unsigned size, unsigned bytes) {
  if (bytes > size) __gpubmc_misuse("an asynchronous copy reads more bytes than it writes");
  ISSUE_BY_SIZE(size, copy_padded_, to, from, bytes)
}

static void arrive_after_copies(void* barrier) {
  __gpubmc_mbarrier_step(in_own_block(barrier), 1, 0, 0, __ATOMIC_RELEASE, __GPUBMC_BLOCK);
}

// The barrier gets an arrival when the thread's earlier copies have ended. `increments` makes room for it.
void __gpubmc_copies_arrive(void* barrier, bool increments) {
  if (increments) {
    const unsigned long old = __gpubmc_mbarrier_step(in_own_block(barrier), 0, 0, 1UL << __GPUBMC_INCREMENTS_AT,
                                                     __ATOMIC_RELAXED, __GPUBMC_BLOCK);
    require_modelled_count(pending_in(old) + 1);
  }
  __gpubmc_issue(__GPUBMC_COPY_SIGNAL, arrive_after_copies, barrier);
}

#undef DESTINATION
#undef SOURCE
#undef DEFINE_COPIES
#undef ISSUE_BY_SIZE

// The copies of both `memcpy_async`. The members of a group take turns at chunks of a fixed size, and each copies its
// share: by one agent from global to shared memory, and at once in any other direction.
#pragma once

#include "copies.h"

// Whether the pointer is known to be into one of the thread's own variables.
bool __gpubmc_is_private(const void* pointer);

#define DEFINE_SHARE(name, chunk, Word, to_spaces, from_spaces)                      \
  static void name##chunk(char* to, const char* from, size_t bytes, size_t stride) { \
    for (size_t at = 0; at < bytes; at += stride) {                                  \
      Word* destination = __gpubmc_qualified(to + at, to_spaces, chunk);             \
      const Word* source = __gpubmc_qualified(from + at, from_spaces, chunk);        \
      destination[0] = source[0];                                                    \
      if (chunk > sizeof(Word)) destination[1] = source[1];                          \
    }                                                                                \
  }

#define DEFINE_GROUP_COPY(chunk, Word)                                                                            \
  DEFINE_SHARE(copy_share_now_, chunk, Word, __GPUBMC_IN_ANY, __GPUBMC_IN_ANY)                                    \
  DEFINE_SHARE(copy_share_, chunk, Word, __GPUBMC_IN_SHARED, __GPUBMC_IN_GLOBAL | __GPUBMC_IN_CONSTANT)           \
  static void copy_in_chunks_of_##chunk(char* to, const char* from, size_t bytes, size_t stride, bool is_async) { \
    if (!is_async) return copy_share_now_##chunk(to, from, bytes, stride);                                        \
    __gpubmc_issue(__GPUBMC_COPY, copy_share_##chunk, to, from, bytes, stride);                                   \
  }

DEFINE_GROUP_COPY(1, unsigned char)
DEFINE_GROUP_COPY(2, unsigned short)
DEFINE_GROUP_COPY(4, unsigned)
DEFINE_GROUP_COPY(8, unsigned long)
DEFINE_GROUP_COPY(16, unsigned long)

#undef DEFINE_SHARE
#undef DEFINE_GROUP_COPY

bool __gpubmc_copies_asynchronously(const void* to, const void* from) {
  return !__gpubmc_is_private(from) && is_in_own_block(to) && __gpubmc_rank_of(from) == 0;
}

// A chunk that begins within the `bytes` is copied whole. Says whether the copy is asynchronous.
bool __gpubmc_copy_share(char* to, const char* from, size_t bytes, size_t alignment, size_t rank, size_t members) {
  const bool is_async = __gpubmc_copies_asynchronously(to, from);
  const size_t chunk = alignment < 16 ? alignment : 16;
  const size_t first = rank * chunk;
  if (first >= bytes) return is_async;
  to += first, from += first, bytes -= first;
  switch (chunk) {
    case 2: copy_in_chunks_of_2(to, from, bytes, members * chunk, is_async); break;
    case 4: copy_in_chunks_of_4(to, from, bytes, members * chunk, is_async); break;
    case 8: copy_in_chunks_of_8(to, from, bytes, members * chunk, is_async); break;
    case 16: copy_in_chunks_of_16(to, from, bytes, members * chunk, is_async); break;
    default: copy_in_chunks_of_1(to, from, bytes, members * chunk, is_async);
  }
  return is_async;
}

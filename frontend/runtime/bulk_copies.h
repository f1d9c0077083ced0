// Bulk copies and reductions of a range of bytes, and the asynchronous stores to another block. Each function named
// __gpubmc_* checks the operands of an instruction and issues its agents.
#pragma once

#include "cluster_addresses.h"
#include "mbarriers.h"

typedef unsigned long Word;

// What a bulk copy moves at a time, and aligns to.
enum { kChunk = 16 };

#define DECLARE_REDUCTION(name, Element) \
  Element name(void*, Element operand, int update, int order, int scope) MANGLED("__gpubmc_reduce." #name)
DECLARE_REDUCTION(reduce_word, unsigned);
DECLARE_REDUCTION(reduce_half, _Float16);
DECLARE_REDUCTION(reduce_brain_float, __bf16);
DECLARE_REDUCTION(reduce_float, float);
DECLARE_REDUCTION(reduce_double, double);

static char* global_memory(const void* pointer) { return __gpubmc_qualified(pointer, __GPUBMC_IN_GLOBAL, 1); }
static char* cluster_memory(const void* pointer) { return __gpubmc_qualified(pointer, __GPUBMC_IN_SHARED, 1); }
static char* block_memory(const void* pointer) {
  return __gpubmc_qualified(pointer, __GPUBMC_IN_SHARED | __GPUBMC_IN_OWN_BLOCK, 1);
}

// For an operand of an agent. The report names a variable whose declaration promises less.
#define ALIGNED(pointer, alignment) __gpubmc_qualified(pointer, __GPUBMC_IN_ANY, alignment)

static bool is_aligned_to(const void* pointer, unsigned alignment) { return (Word)pointer % alignment == 0; }

static void copy_chunk(char* to, const char* from) {
  ((Word*)to)[0] = ((const Word*)from)[0];
  ((Word*)to)[1] = ((const Word*)from)[1];
}

static unsigned size_of_reduced(int type) {
  if (type == __GPUBMC_HALF || type == __GPUBMC_BRAIN_FLOAT) return 2;
  return type == __GPUBMC_INT32 || type == __GPUBMC_FLOAT ? 4 : 8;
}

// An update and a type that are not constants are told apart here, and only those that PTX has.
#define REDUCE_AS(function, Element, update) \
  (void)function((void*)to, *(const Element*)from, update, __ATOMIC_RELAXED, __GPUBMC_DEVICE)
#define REDUCE_NARROW(function, Element)                                 \
  (update == __GPUBMC_ADD   ? REDUCE_AS(function, Element, __GPUBMC_ADD) \
   : update == __GPUBMC_MIN ? REDUCE_AS(function, Element, __GPUBMC_MIN) \
                            : REDUCE_AS(function, Element, __GPUBMC_MAX))

static void reduce_element(char* to, const char* from, int update, int type) {
  switch (type) {
    case __GPUBMC_FLOAT: return REDUCE_AS(reduce_float, float, __GPUBMC_ADD);
    case __GPUBMC_HALF: return REDUCE_NARROW(reduce_half, _Float16);
    case __GPUBMC_BRAIN_FLOAT: return REDUCE_NARROW(reduce_brain_float, __bf16);
    case __GPUBMC_DOUBLE: return REDUCE_AS(reduce_double, double, __GPUBMC_ADD);
    case __GPUBMC_INT32: return REDUCE_AS(reduce_word, unsigned, update);
    default: return REDUCE_AS(__gpubmc_reduce, Word, update);
  }
}

static void require_reduction(int update, int type) {
  const bool counts = update == __GPUBMC_INC || update == __GPUBMC_DEC;
  const bool compares = update == __GPUBMC_MIN || update == __GPUBMC_MAX;
  if (update == __GPUBMC_ADD || type == __GPUBMC_INT32 || (type == __GPUBMC_INT64 && !counts)) return;
  if (!compares || size_of_reduced(type) != 2) __gpubmc_misuse("a bulk reduction that its type of element lacks");
}

static void assume_reduction_ends(void) {
  __gpubmc_assumes("a bulk reduction has made its updates once a `.read` wait has covered it");
}

static void copy_range(char* to, const char* from, Word bytes) {
  for (Word at = 0; at != bytes; at += kChunk) copy_chunk(to + at, from + at);
}

static void reduce_range(char* to, const char* from, Word bytes, int update, int type) {
  const Word size = size_of_reduced(type);
  for (Word at = 0; at != bytes; at += size) reduce_element(to + at, from + at, update, type);
}

static void load_range(void* to, void* barrier, const void* from, unsigned bytes) {
  copy_range(cluster_memory(to), global_memory(from), bytes);
  complete_bytes(cluster_memory(barrier), bytes);
}

static void send_range(void* to, void* barrier, const void* from, unsigned bytes) {
  copy_range(cluster_memory(to), block_memory(from), bytes);
  complete_bytes(cluster_memory(barrier), bytes);
}

static void send_reduction(void* to, void* barrier, const void* from, unsigned bytes, int update, int type) {
  reduce_range(cluster_memory(to), block_memory(from), bytes, update, type);
  complete_bytes(cluster_memory(barrier), bytes);
}

static void store_range(void* to, const void* from, unsigned bytes) {
  copy_range(global_memory(to), block_memory(from), bytes);
}

static void store_reduction(void* to, const void* from, unsigned bytes, int update, int type) {
  reduce_range(global_memory(to), block_memory(from), bytes, update, type);
}

static void require_chunks(const void* to, const void* from, unsigned bytes) {
  if (bytes % kChunk != 0) __gpubmc_misuse("the size of a bulk copy is no multiple of 16");
  if (!is_aligned_to(to, kChunk)) __gpubmc_misuse("the destination of a bulk copy is not aligned to 16 bytes");
  if (!is_aligned_to(from, kChunk)) __gpubmc_misuse("the source of a bulk copy is not aligned to 16 bytes");
}

// Of a copy to shared memory: where it writes, what it signals, and the blocks that it is multicast to.
#define TARGET void *to, void *barrier, bool is_in_own_block, bool multicasts, unsigned blocks

static void require_target(TARGET) {
  const unsigned rank = __gpubmc_block_of_address(to);
  const bool are_together = __gpubmc_block_of_address(barrier) == rank;
  if (is_in_own_block && (!are_together || rank != own_block_rank()))
    __gpubmc_misuse("a `.shared::cta` address is in another block");
  if (!multicasts && !are_together)
    __gpubmc_unsupported("a bulk copy whose barrier is not in the block that it writes");
  if (blocks >> cluster_extent(0) * cluster_extent(1) * cluster_extent(2) != 0)
    __gpubmc_misuse("a bulk copy is multicast to a block that is not in the cluster");
}

// `agent` takes the destination, the barrier and the further arguments.
#define ISSUE_TO_TARGET(agent, alignment, ...)                                                                   \
  if (!multicasts) __gpubmc_issue(__GPUBMC_BULK_LOAD, agent, ALIGNED(to, alignment), barrier, __VA_ARGS__);      \
  for (unsigned block = 0; multicasts && blocks >> block != 0; ++block) {                                        \
    if (blocks >> block & 1)                                                                                     \
      __gpubmc_issue(__GPUBMC_BULK_LOAD, agent, __gpubmc_in_block(to, block), __gpubmc_in_block(barrier, block), \
                     __VA_ARGS__);                                                                               \
  }

void __gpubmc_bulk_load(TARGET, const void* from, unsigned bytes) {
  require_target(to, barrier, is_in_own_block, multicasts, blocks);
  require_chunks(to, from, bytes);
  ISSUE_TO_TARGET(load_range, kChunk, from, bytes)
}

// From the block's shared memory to another's. An exchange is a copy, here and below.
void __gpubmc_bulk_send(TARGET, const void* from, unsigned bytes, int update, int type) {
  require_target(to, barrier, is_in_own_block, multicasts, blocks);
  require_chunks(to, from, bytes);
  if (update == __GPUBMC_EXCHANGE)
    return __gpubmc_issue(__GPUBMC_BULK_LOAD, send_range, to, barrier, ALIGNED(from, kChunk), bytes);
  require_reduction(update, type);
  __gpubmc_issue(__GPUBMC_BULK_LOAD, send_reduction, to, barrier, ALIGNED(from, kChunk), bytes, update, type);
}

void __gpubmc_bulk_store(void* to, const void* from, unsigned bytes, int update, int type) {
  require_chunks(to, from, bytes);
  if (update == __GPUBMC_EXCHANGE)
    return __gpubmc_issue(__GPUBMC_BULK_STORE, store_range, to, ALIGNED(from, kChunk), bytes);
  require_reduction(update, type);
  assume_reduction_ends();
  __gpubmc_issue(__GPUBMC_BULK_STORE, store_reduction, to, ALIGNED(from, kChunk), bytes, update, type);
}

static void store_value(char* to, unsigned size, Word value) {
  if (size == 8) *(Word*)to = value;
  if (size == 4) *(unsigned*)to = value;
  if (size == 2) *(unsigned short*)to = value;
  if (size == 1) *to = value;
}

static void store_vector(void* address, void* barrier, unsigned size, unsigned count, Word x, Word y, Word z, Word w) {
  char* to = cluster_memory(address);
  store_value(to, size, x);
  if (count > 1) store_value(to + size, size, y);
  if (count > 2) {
    store_value(to + 2 * size, size, z);
    store_value(to + 3 * size, size, w);
  }
  complete_bytes(cluster_memory(barrier), size * count);
}

static void reduce_value(void* address, void* barrier, Word value, int update, int type) {
  void* to = cluster_memory(address);
  if (type == __GPUBMC_INT32) reduce_word(to, value, update, __ATOMIC_RELAXED, __GPUBMC_CLUSTER);
  if (type == __GPUBMC_INT64) __gpubmc_reduce(to, value, update, __ATOMIC_RELAXED, __GPUBMC_CLUSTER);
  complete_bytes(cluster_memory(barrier), size_of_reduced(type));
}

static void require_remote_operands(const void* to, const void* barrier, unsigned bytes) {
  if (__gpubmc_block_of_address(to) != __gpubmc_block_of_address(barrier))
    __gpubmc_misuse("an asynchronous store and its barrier are in different blocks");
  if (!is_aligned_to(to, bytes)) __gpubmc_misuse("an asynchronous store is not aligned to its size");
}

void __gpubmc_store_remotely(void* to, void* barrier, unsigned size, unsigned count, Word x, Word y, Word z, Word w) {
  require_remote_operands(to, barrier, size * count);
  __gpubmc_issue(__GPUBMC_REMOTE_STORE, store_vector, to, barrier, size, count, x, y, z, w);
}

void __gpubmc_reduce_remotely(void* to, void* barrier, Word value, int update, int type) {
  require_remote_operands(to, barrier, size_of_reduced(type));
  __gpubmc_issue(__GPUBMC_REMOTE_STORE, reduce_value, to, barrier, value, update, type);
}

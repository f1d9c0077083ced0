// Bulk copies between a box of a tensor and a tile in shared memory, which holds the box's rows one after another. The
// issuer reads the map, and passes its values to the agent.
#pragma once

#include "swizzles.h"
#include "tensor_maps.h"

enum { kTileAlignment = 128 };

// What a load gives outside the tensor on request. It is a NaN of every width.
static const Word kNanFill = 0x7ff77ff77ff77ff7;

// Of each dimension after the first: where the box begins, the tensor's extent and pitch, and the entry of `boxes`.
#define AXIS(n) long start##n, Word extent##n, Word pitch##n, Word box##n
// `first`, `width` and `row_bytes` are the first dimension's start, extent and box, in bytes.
#define BOX char *tensor, Word format, long first, long width, Word row_bytes, AXIS(1), AXIS(2), AXIS(3), AXIS(4)

#define FOR_AXIS(n) \
  for (Word left##n = (unsigned)box##n, at##n = start##n; left##n != 0; --left##n, at##n += box##n >> 32)

// Runs the statement for each chunk, with `in_tile` and `in_tensor` pointing to it. `column` is its offset in the
// tensor's row, and `end` that row's length, or 0 outside the tensor. No loop's length depends on the coordinates.
#define FOR_EACH_CHUNK(tile, statement)                                                             \
  {                                                                                                 \
    const Word bits = swizzled_bits(kChunk << field_of(format, kSwizzleField));                     \
    Word place = place_in_period(tile);                                                             \
    char* const period = (tile) - place;                                                            \
    char* const origin = global_memory(tensor) + first;                                             \
    FOR_AXIS(4) FOR_AXIS(3) FOR_AXIS(2) FOR_AXIS(1) {                                               \
      char* const row = origin + at1 * pitch1 + at2 * pitch2 + at3 * pitch3 + at4 * pitch4;         \
      const Word is_inside = (at1 < extent1) & (at2 < extent2) & (at3 < extent3) & (at4 < extent4); \
      const Word end = width & -is_inside;                                                          \
      for (Word at = 0; at != row_bytes; at += kChunk, place += kChunk) {                           \
        char* const in_tile = period + swizzled(place, bits);                                       \
        char* const in_tensor = row + at;                                                           \
        const Word column = first + at;                                                             \
        statement;                                                                                  \
      }                                                                                             \
    }                                                                                               \
  }

static Word value_at(const char* from, unsigned size) {
  if (size == 8) return *(const Word*)from;
  if (size == 4) return *(const unsigned*)from;
  return size == 2 ? *(const unsigned short*)from : *(const unsigned char*)from;
}

static unsigned element_size(Word format) { return size_of_element(field_of(format, kTypeField)); }

// A negative column is beyond every end.
static bool is_whole(Word column, Word end) { return column < (end & -kChunk); }
static Word bytes_left(Word column, Word end) { return column < end ? end - column : 0; }

// `room` is how much of the chunk lies in the tensor, here and below.
static void load_edge(char* to, const char* from, Word room, Word format) {
  const Word fill = field_of(format, kFillField) * kNanFill;
  if (room == 0) {
    ((Word*)to)[0] = fill;
    ((Word*)to)[1] = fill;
    return;
  }
  const unsigned size = element_size(format);
  for (Word at = 0; at != kChunk; at += size) store_value(to + at, size, at < room ? value_at(from + at, size) : fill);
}

static void store_edge(char* to, const char* from, Word room, Word format) {
  if (room == 0) return;
  const unsigned size = element_size(format);
  for (Word at = 0; at != kChunk; at += size) {
    if (at < room) store_value(to + at, size, value_at(from + at, size));
  }
}

static void reduce_chunk(char* to, const char* from, Word room, int update, int type) {
  const unsigned size = size_of_reduced(type);
  for (Word at = 0; at != kChunk; at += size) {
    if (at < room) reduce_element(to + at, from + at, update, type);
  }
}

static void load_box(void* to, void* barrier, BOX) {
  char* const tile = cluster_memory(to);
  FOR_EACH_CHUNK(tile, is_whole(column, end) ? copy_chunk(in_tile, in_tensor)
                                             : load_edge(in_tile, in_tensor, bytes_left(column, end), format))
  complete_bytes(cluster_memory(barrier),
                 row_bytes * (unsigned)box1 * (unsigned)box2 * (unsigned)box3 * (unsigned)box4);
}

static void store_box(void* from, BOX) {
  char* const tile = block_memory(from);
  FOR_EACH_CHUNK(tile, is_whole(column, end) ? copy_chunk(in_tensor, in_tile)
                                             : store_edge(in_tensor, in_tile, bytes_left(column, end), format))
}

static void reduce_box(void* from, int update, int type, BOX) {
  char* const tile = block_memory(from);
  FOR_EACH_CHUNK(tile, reduce_chunk(in_tensor, in_tile, bytes_left(column, end), update, type))
}

#define COORDINATES const void *address, unsigned rank, int x0, int x1, int x2, int x3, int x4

// Declares `map` and `format`. A copy by a map in shared memory faults.
#define READ_MAP(tile)                                                                               \
  const TensorMap* map =                                                                             \
      __gpubmc_qualified(address, __GPUBMC_IN_GLOBAL | __GPUBMC_IN_CONSTANT | __GPUBMC_IN_LOCAL, 1); \
  const Word format = checked_format(map, rank, x0, tile);                                           \
  const long size = element_size(format)

#define AXIS_OF_MAP(n) \
  (long)x##n, rank > n ? map->extents[n] : 1, rank > n ? map->pitches[n - 1] : 0, rank > n ? map->boxes[n] : 1
#define BOX_OF_MAP                                                                                        \
  map->address, format, x0 *size, map->extents[0] * size, (unsigned)map->boxes[0] * size, AXIS_OF_MAP(1), \
      AXIS_OF_MAP(2), AXIS_OF_MAP(3), AXIS_OF_MAP(4)

static Word checked_format(const TensorMap* map, unsigned rank, int x, const void* tile) {
  if (!__gpubmc_refers_to("__gpubmc_kernel_at"))
    __gpubmc_unsupported("a tensor map in a kernel that is launched directly (run a `main` that encodes the map)");
  assume_whole_periods();
  if (!is_aligned_to(map, kMapAlignment)) __gpubmc_misuse("a tensor map is not aligned to 64 bytes");
  const Word format = map->format;
  if (!is_made(format)) __gpubmc_misuse("the tensor map is not one that cuTensorMapEncodeTiled has made");
  if (field_of(format, kRankField) != rank) __gpubmc_misuse("the tensor map has another number of dimensions");
  if (!is_aligned_to(tile, kTileAlignment)) __gpubmc_misuse("the tile of a tensor copy is not aligned to 128 bytes");
  if (x * element_size(format) % kChunk != 0)
    __gpubmc_misuse("the first coordinate of a tensor copy is not at a multiple of 16 bytes");
  return format;
}

void __gpubmc_tensor_load(TARGET, COORDINATES) {
  require_target(to, barrier, is_in_own_block, multicasts, blocks);
  READ_MAP(to);
  ISSUE_TO_TARGET(load_box, 1, BOX_OF_MAP)
}

static int reduced_type(unsigned type) {
  switch (type) {
    case CU_TENSOR_MAP_DATA_TYPE_UINT32:
    case CU_TENSOR_MAP_DATA_TYPE_INT32: return __GPUBMC_INT32;
    case CU_TENSOR_MAP_DATA_TYPE_UINT64:
    case CU_TENSOR_MAP_DATA_TYPE_INT64: return __GPUBMC_INT64;
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT16: return __GPUBMC_HALF;
    case CU_TENSOR_MAP_DATA_TYPE_BFLOAT16: return __GPUBMC_BRAIN_FLOAT;
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT32:
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ: return __GPUBMC_FLOAT;
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT64: return __GPUBMC_DOUBLE;
    default: __gpubmc_unsupported("a reduction of a tensor with this type of element");
  }
}

// An exchange is a copy. The instruction has no type, so its `min` and `max` come as signed.
void __gpubmc_tensor_store(void* from, int update, COORDINATES) {
  READ_MAP(from);
  if ((x0 | x1 | x2 | x3 | x4) < 0) __gpubmc_misuse("a store to a tensor has a negative coordinate");
  if (update == __GPUBMC_EXCHANGE) return __gpubmc_issue(__GPUBMC_BULK_STORE, store_box, from, BOX_OF_MAP);
  const unsigned type = field_of(format, kTypeField);
  require_reduction(update, reduced_type(type));
  if (type == CU_TENSOR_MAP_DATA_TYPE_UINT32 || type == CU_TENSOR_MAP_DATA_TYPE_UINT64) {
    if (update == __GPUBMC_MIN) update = __GPUBMC_UNSIGNED_MIN;
    if (update == __GPUBMC_MAX) update = __GPUBMC_UNSIGNED_MAX;
  }
  assume_reduction_ends();
  __gpubmc_issue(__GPUBMC_BULK_STORE, reduce_box, from, update, reduced_type(type), BOX_OF_MAP);
}

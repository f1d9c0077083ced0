// The products of `wgmma`. Each warp's agent reads all of B, and the warp's 16 rows of A if that is in memory.
//
// An operand is made of *core matrices* of 8 chunks, which lie a row of the swizzle apart. A core matrix has 8 elements
// along M or N, and two of them make up K. A descriptor gives the address of the first, the swizzle, and two strides,
// whose meanings depend on the swizzle and on whether K is the contiguous dimension (PTX ISA, "Canonical Layouts").
#pragma once

#include "swizzles.h"

enum { kWarpLanes = 32, kWarpgroupWarps = 4, kCoreRows = 8, kCoresOfWarp = 2 };

void* pointer_in_descriptor(Word address, int use) MANGLED("__gpubmc_shared_pointer.descriptor");

static Word bytes_at(Word descriptor, int bit) { return (descriptor >> bit & 0x3fff) * kChunk; }
static Word leading_bytes(Word descriptor) { return bytes_at(descriptor, 16); }
static Word stride_bytes(Word descriptor) { return bytes_at(descriptor, 32); }
static Word base_offset(Word descriptor) { return descriptor >> 49 & 7; }
// As a power of two. The modes are none, and 128, 64 and 32 bytes.
static Word chunks_in_row(Word descriptor) { return -(descriptor >> 62) & 3; }

static void read_chunk(const char* chunk) {
  __attribute__((unused)) const Word low = ((const Word*)chunk)[0], high = ((const Word*)chunk)[1];
}

static void read_core(const char* period, Word place, Word row_bytes, Word bits) {
#define READ_ROW read_chunk(period + swizzled(place, bits)), place += row_bytes
  READ_ROW, READ_ROW, READ_ROW, READ_ROW, READ_ROW, READ_ROW, READ_ROW, READ_ROW;
}

// Those from `first` to `end` along M or N.
static void read_cores(const void* start, Word descriptor, bool is_transposed, Word first, Word end) {
  const Word order = chunks_in_row(descriptor);
  const Word row_bytes = kChunk << order;
  const Word bits = swizzled_bits(row_bytes);
  // Only when it is transposed and swizzled do neighbours along M or N share rows.
  const bool shares_rows = is_transposed & (order != 0);
  const Word sharing = shares_rows ? order : 0;
  const Word across = shares_rows ? leading_bytes(descriptor) : stride_bytes(descriptor);
  const Word deeper = order == 0 ? leading_bytes(descriptor) : is_transposed ? stride_bytes(descriptor) : kChunk;
  const Word origin = place_in_period(start);
  const char* period = block_memory(start) - origin;
  for (Word core = first; core != end; ++core) {
    const Word place = origin + (core >> sharing) * across + (core & ((1 << sharing) - 1)) * kChunk;
    read_core(period, place, row_bytes, bits);
    read_core(period, place + deeper, row_bytes, bits);
  }
}

static void read_b(const void* b, Word descriptor, int is_transposed, unsigned columns) {
  read_cores(b, descriptor, is_transposed, 0, columns / kCoreRows);
}

static void read_both(const void* a, Word of_a, int transposes_a, unsigned warp, const void* b, Word of_b,
                      int transposes_b, unsigned columns) {
  read_cores(a, of_a, transposes_a, warp * kCoresOfWarp, (warp + 1) * kCoresOfWarp);
  read_b(b, of_b, transposes_b, columns);
}

static const void* operand_of(Word descriptor) {
  if (base_offset(descriptor) != 0 && chunks_in_row(descriptor) != 0)
    __gpubmc_unsupported("a matrix descriptor with a base offset");
  return pointer_in_descriptor(bytes_at(descriptor, 0), __GPUBMC_IN_DESCRIPTOR);
}

static void require_all_lanes(Lanes present) {
  if (present != (1UL << kWarpLanes) - 1) __gpubmc_misuse_collective("a warp lacks some of its 32 lanes at `wgmma`");
}

void __gpubmc_warpgroup_meet(unsigned form) { require_all_lanes(__gpubmc_warp_meet(form, false)); }

// The descriptors are those of the first lane.
void __gpubmc_warpgroup_product(unsigned form, unsigned columns, bool reads_a, Word of_a, bool transposes_a, Word of_b,
                                bool transposes_b) {
  assume_whole_periods();
  __gpubmc_assumes("the registers of `wgmma` are not used while it runs, and have the `wgmma.fence` that they need");
  require_all_lanes(__gpubmc_warp_meet(form, true));
  const unsigned rank = __gpubmc_rank_in_block();
  if (rank % kWarpLanes != 0) return;
  if ((rank | (kWarpgroupWarps * kWarpLanes - 1)) >= __gpubmc_block_threads())
    __gpubmc_misuse_collective("`wgmma` needs a warpgroup of four whole warps, and the block ends within this one");
  const void* b = operand_of(of_b);
  if (!reads_a) return __gpubmc_issue(__GPUBMC_PRODUCT, read_b, b, of_b, transposes_b, columns);
  __gpubmc_issue(__GPUBMC_PRODUCT, read_both, operand_of(of_a), of_a, transposes_a, rank / kWarpLanes % kWarpgroupWarps,
                 b, of_b, transposes_b, columns);
}

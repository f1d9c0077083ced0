// A swizzle permutes the 16-byte chunks in each row of 32, 64 or 128 bytes, by the bits of the address from the eighth
// up. A variable's offsets have the low bits of its shared addresses; see passes/shared_layout.cpp.
#pragma once

#include "bulk_copies.h"

enum { kSwizzlePeriod = 1024 };

static Word place_in_period(const void* pointer) { return (Word)pointer % kSwizzlePeriod; }

// The bits that it changes. Rows of one chunk are not swizzled.
static Word swizzled_bits(Word row_bytes) { return row_bytes - kChunk; }

// `offset` is from the start of a period.
static Word swizzled(Word offset, Word bits) { return offset ^ (offset >> 3 & bits); }

static void assume_whole_periods(void) {
  __gpubmc_assumes("for tensor copies and `wgmma`, each shared variable is taken to begin at a multiple of 1024 bytes");
}

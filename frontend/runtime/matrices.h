// What the instructions of tensor cores share, and the accesses of `wmma`. No document says which lane makes such an
// access, so an agent of the whole warp makes it, and every lane waits for that agent.
#pragma once

#include "agents.h"

// The marker without its result.
void meet_again(unsigned form, bool precedes_agent) MANGLED("__gpubmc_warp_meet.again");

static void meet_for_matrix(bool precedes_agent) {
  if (__gpubmc_warp_meet(__GPUBMC_FORM_MATRIX, precedes_agent) != ALL_LANES >> (64 - __gpubmc_warp_width()))
    __gpubmc_misuse_collective("a matrix instruction needs every lane of the warp, but one has exited or is missing");
}

void __gpubmc_meet_for_matrix(void) { meet_for_matrix(false); }

void __gpubmc_multiply_matrices(void) {
  __gpubmc_assumes("a product of matrices may have any values");
  meet_for_matrix(false);
}

#define BY_ANY_LANE(Type, pointer) \
  (*(Type*)__gpubmc_qualified(pointer, __GPUBMC_IN_GLOBAL | __GPUBMC_IN_SHARED | __GPUBMC_BY_ANY_LANE, 1))

enum { kMostFragmentBytes = 32 };

// A *line* is a row or a column, whichever lies together in memory. The CUDA Programming Guide asks for 32 bytes of
// alignment and PTX for the size of a lane's fragment. Only what breaks both is a fault.
static void require_aligned_matrix(const char* matrix, size_t stride, unsigned line_bytes, unsigned fragment_bytes) {
  if ((size_t)matrix % __builtin_elementwise_max(fragment_bytes, 8U) != 0)
    __gpubmc_misuse("the address of a matrix is not aligned to 32 bytes");
  if (stride % __builtin_elementwise_min(line_bytes, 16U) != 0)
    __gpubmc_misuse("the stride of a matrix is no multiple of 16 bytes");
}

static void end_matrix_access(const char* matrix, size_t stride, bool by_columns) {
  meet_again(__GPUBMC_FORM_MATRIX, false);
  const size_t layout = 2 * stride + by_columns;
  const size_t first_matrix = __gpubmc_warp_move((size_t)matrix, 0), first_layout = __gpubmc_warp_move(layout, 0);
  if ((first_matrix != (size_t)matrix) | (first_layout != layout))
    __gpubmc_misuse_collective("the lanes of a warp name different matrices, strides or layouts");
  __gpubmc_await(__GPUBMC_MATRICES, __GPUBMC_EVERYTHING, 0);
}

static void read_lines(const char* matrix, size_t stride, unsigned lines, unsigned line_bytes) {
  for (; lines != 0; --lines, matrix += stride) {
    for (unsigned at = 0; at != line_bytes; at += 8) {
      __attribute__((unused)) const unsigned long word = BY_ANY_LANE(unsigned long, matrix + at);
    }
  }
}

// A factor's values are not kept, since nothing computes the product.
void __gpubmc_load_factor(const char* matrix, size_t stride, unsigned lines, unsigned line_bytes,
                          unsigned fragment_bytes) {
  __gpubmc_assumes("a `wmma` fragment that is loaded for A or B may hold any values");
  require_aligned_matrix(matrix, stride, line_bytes, fragment_bytes);
  meet_for_matrix(true);
  if (__gpubmc_lane() == 0) __gpubmc_issue(__GPUBMC_MATRIX, read_lines, matrix, stride, lines, line_bytes);
  end_matrix_access(matrix, stride, false);
}

// An accumulator is cut into tiles of 8 by 8, counted downwards first. A lane has two neighbours in a row of each.
static size_t offset_of_element(unsigned lane, unsigned element, unsigned rows, size_t row_step, size_t column_step) {
  const unsigned tile = element / 2, tiles_down = rows / 8;
  return (tile % tiles_down * 8 + lane / 4) * row_step +
         (tile / tiles_down * 8 + lane % 4 * 2 + element % 2) * column_step;
}

// Where a lane leaves its elements for the agent that stores them.
static SHARED unsigned long __gpubmc_stored_fragments[1024][kMostFragmentBytes / 8];

static void copy_element(void* to, const void* from, unsigned size) {
  if (size == 2) *(unsigned short*)to = *(const unsigned short*)from;
  if (size == 4) *(unsigned*)to = *(const unsigned*)from;
  if (size == 8) *(unsigned long*)to = *(const unsigned long*)from;
}

// Each lane reads its own elements, which is safe wherever the agent's reading of them all is.
void __gpubmc_load_accumulator(char* fragment, const char* matrix, size_t stride, unsigned rows, unsigned columns,
                               unsigned size, bool by_columns) {
  const unsigned elements = rows * columns / 32, line_bytes = (by_columns ? rows : columns) * size;
  const size_t row_step = by_columns ? size : stride, column_step = by_columns ? stride : size;
  require_aligned_matrix(matrix, stride, line_bytes, elements * size);
  for (unsigned at = 0; at != elements; ++at)
    copy_element(fragment + at * size, matrix + offset_of_element(__gpubmc_lane(), at, rows, row_step, column_step),
                 size);
  meet_for_matrix(true);
  if (__gpubmc_lane() == 0)
    __gpubmc_issue(__GPUBMC_MATRIX, read_lines, matrix, stride, by_columns ? columns : rows, line_bytes);
  end_matrix_access(matrix, stride, by_columns);
}

#define ELEMENT_WRITER(name, Element)                                                                      \
  static void name(char* matrix, const char* fragments, unsigned rows, unsigned elements, size_t row_step, \
                   size_t column_step) {                                                                   \
    for (unsigned at = 0; at != elements; ++at) {                                                          \
      char* first = matrix + offset_of_element(0, at, rows, row_step, column_step);                        \
      for (unsigned lane = 0; lane != 32; ++lane) {                                                        \
        BY_ANY_LANE(Element, first + lane / 4 * row_step + lane % 4 * 2 * column_step) =                   \
            ((const Element*)(fragments + lane * kMostFragmentBytes))[at];                                 \
      }                                                                                                    \
    }                                                                                                      \
  }
ELEMENT_WRITER(write_halves, unsigned short)
ELEMENT_WRITER(write_words, unsigned)
ELEMENT_WRITER(write_doubles, unsigned long)

void __gpubmc_store_accumulator(const char* fragment, char* matrix, size_t stride, unsigned rows, unsigned columns,
                                unsigned size, bool by_columns) {
  const unsigned elements = rows * columns / 32;
  const size_t down = by_columns ? size : stride, across = by_columns ? stride : size;
  require_aligned_matrix(matrix, stride, (by_columns ? rows : columns) * size, elements * size);
  char* kept = (char*)__gpubmc_stored_fragments[__gpubmc_rank_in_block()];
  copy_element(kept, fragment, 8);
  if (elements * size > 8) copy_element(kept + 8, fragment + 8, 8);
  if (elements * size > 16) copy_element(kept + 16, fragment + 16, 8), copy_element(kept + 24, fragment + 24, 8);
  meet_for_matrix(true);
  if (__gpubmc_lane() == 0) {
    if (size == 2) __gpubmc_issue(__GPUBMC_MATRIX, write_halves, matrix, kept, rows, elements, down, across);
    if (size == 4) __gpubmc_issue(__GPUBMC_MATRIX, write_words, matrix, kept, rows, elements, down, across);
    if (size == 8) __gpubmc_issue(__GPUBMC_MATRIX, write_doubles, matrix, kept, rows, elements, down, across);
  }
  end_matrix_access(matrix, stride, by_columns);
}

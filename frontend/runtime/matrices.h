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

// Where the elements of each lane pass between it and the agent.
static SHARED unsigned long __gpubmc_staged_fragments[1024][kMostFragmentBytes / 8];

// An accumulator is cut into tiles of 8 by 8, counted downwards first. A lane has two neighbours in a row of each.
#define ELEMENT_MOVER(name, Element, MOVE)                                                                     \
  static void name(char* matrix, char* staged, unsigned rows, unsigned elements, size_t down, size_t across) { \
    for (unsigned at = 0; at != elements; ++at) {                                                              \
      char* first = matrix + at / 2 % (rows / 8) * 8 * down + (at / 2 / (rows / 8) * 8 + at % 2) * across;     \
      for (unsigned lane = 0; lane != 32; ++lane)                                                              \
        MOVE(BY_ANY_LANE(Element, first + lane / 4 * down + lane % 4 * 2 * across),                            \
             ((Element*)(staged + lane * kMostFragmentBytes))[at]);                                            \
    }                                                                                                          \
  }
#define FROM_MATRIX(in_matrix, staged) staged = in_matrix
#define TO_MATRIX(in_matrix, staged) in_matrix = staged
ELEMENT_MOVER(load_halves, unsigned short, FROM_MATRIX)
ELEMENT_MOVER(load_words, unsigned, FROM_MATRIX)
ELEMENT_MOVER(load_doubles, unsigned long, FROM_MATRIX)
ELEMENT_MOVER(store_halves, unsigned short, TO_MATRIX)
ELEMENT_MOVER(store_words, unsigned, TO_MATRIX)
ELEMENT_MOVER(store_doubles, unsigned long, TO_MATRIX)

// Without a loop, so that the fragment can stay in registers.
static void copy_fragment(unsigned long* to, const unsigned long* from, unsigned bytes) {
  to[0] = from[0];
  if (bytes > 8) to[1] = from[1];
  if (bytes > 16) to[2] = from[2], to[3] = from[3];
}

void __gpubmc_move_accumulator(void* fragment, char* matrix, size_t stride, unsigned rows, unsigned columns,
                               unsigned size, bool by_columns, bool stores) {
  const unsigned elements = rows * columns / 32;
  const size_t down = by_columns ? size : stride, across = by_columns ? stride : size;
  require_aligned_matrix(matrix, stride, (by_columns ? rows : columns) * size, elements * size);
  unsigned long* staged = (unsigned long*)__gpubmc_staged_fragments[__gpubmc_rank_in_block()];
  if (stores) copy_fragment(staged, fragment, elements * size);
  meet_for_matrix(true);
#define ISSUE_MOVER(mover) __gpubmc_issue(__GPUBMC_MATRIX, mover, matrix, staged, rows, elements, down, across)
  if (__gpubmc_lane() == 0) {
    if (size == 2) stores ? ISSUE_MOVER(store_halves) : ISSUE_MOVER(load_halves);
    if (size == 4) stores ? ISSUE_MOVER(store_words) : ISSUE_MOVER(load_words);
    if (size == 8) stores ? ISSUE_MOVER(store_doubles) : ISSUE_MOVER(load_doubles);
  }
  end_matrix_access(matrix, stride, by_columns);
  if (!stores) copy_fragment(fragment, staged, elements * size);
}

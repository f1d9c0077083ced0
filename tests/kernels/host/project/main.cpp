// A program of four files, whose two CUDA files have private kernels and variables of the same names.
// clang-format off
// gpubmc: tests/kernels/host/project/first.cu tests/kernels/host/project/second.cu tests/kernels/host/project/sum.c => verified
// gpubmc: tests/kernels/host/project/first.cu tests/kernels/host/project/second.cu tests/kernels/host/project/sum.c -DTHREADS=2 => data-race at second.cu:11
// gpubmc: tests/kernels/host/project/first.cu tests/kernels/host/project/sum.c => error at first.cu:11 "the undefined variable `common`"
// clang-format on
#include <cassert>

#include "project.h"

int main() {
  int* cells;
  cudaMallocManaged(&cells, 2 * sizeof(int));
  run_first(cells);
  run_second(cells + 1);
  cudaDeviceSynchronize();
  assert(sum(cells, 2) == (1 + 1) * 2 + 10 + 5);
}

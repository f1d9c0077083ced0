// What needs a library that gpubmc lacks is left out, and is an error only if it is reached.
// gpubmc: --cuda-path none --kernel plain --block 2 => data-race at 33
// gpubmc: --cuda-path none --kernel samples --block 2 --arg noisy=0 => verified
// gpubmc: --cuda-path none --kernel samples --block 2 --arg noisy=1 => error at 27 "does not compile (unknown type name 'curandState')"
// gpubmc: --cuda-path none --kernel textured --block 2 => error at 32 "undeclared identifier 'read_some_texture'"
// gpubmc: --cuda-path none => verified
// gpubmc: --cuda-path none -- multiply => error at 21 "does not compile (no type named 'Handles'"
// gpubmc: --cuda-path none --kernel plain --block 1 -DMISTAKE => error at 36 "'absent.h' file not found"
#include <curand_kernel.h>
#include <cusparse.h>

namespace library {
struct Handles {
  cusparseHandle_t sparse;
  void open() { cusparseCreate(&sparse); }
};
static cusparseStatus_t multiply(Handles& handles) { return cusparseSpMM(handles.sparse, "}"); }
}  // namespace library

void multiply() {
  library::Handles handles;
#pragma unroll
  for (int round = 0; round < 2; ++round) library::multiply(handles);
}

__device__ int noise() {
  curandState state;
  return curand(&state);
}

__global__ void samples(int* cells, bool noisy) { cells[threadIdx.x] = noisy ? noise() : 0; }
__global__ void textured(float* out) { *out = read_some_texture(0); }
__global__ void plain(int* cell) { *cell = 1; }

#ifdef MISTAKE
#include "absent.h"
#endif

int main(int argc, char**) {
  if (argc > 1) multiply();
  int* cell;
  cudaMalloc(&cell, sizeof *cell);
  plain<<<1, 1>>>(cell);
}

// What --arg, --kernel and --arch say is what the kernel gets.
// gpubmc: --kernel fields --block 1 --arg p.n=4 --arg p.k[1]=0.5 --arg p.cells=7,8 --arg size=1,2 => verified
// gpubmc: --kernel fields --block 1 --arg p.n=4..5 --arg p.k[1]=0.5 --arg p.cells=7,8 --arg size=1,2 => assertion
// gpubmc: --kernel fields --block 1 --arg p.n=4 --arg p.k[1]=0.5 --arg p.cells=7 --arg size=1,2 => invalid-access at 22 "`p.cells[1]`"
// gpubmc: --kernel rows --block 2 --arg table=any:2 => verified
// gpubmc: --kernel 'tiles::fill<2, uint8_t>' --block 2 => verified
// gpubmc: --kernel 'tiles::fill<1>' --block 2 => data-race
// gpubmc: --kernel 'tiles::fill<float>' --block 2 => error "has no kernel `tiles::fill<float>`"
// gpubmc: --kernel 'overloaded(float*)' --block 2 => data-race
// gpubmc: --kernel 'overloaded(int*)' --block 2 => verified
// gpubmc: --kernel position --grid 2,3 --block 1,2,2 => verified
// gpubmc: --kernel architecture --block 1 --arch sm_86 => verified
// gpubmc: --kernel architecture --block 1 => assertion at 43
#include <stdint.h>

struct Parameters {
  short n;
  double k[2];
  const int* cells;
};

__global__ void fields(Parameters p, int2 size) { assert(p.n == 4 && p.k[1] == 0.5 && p.cells[1] == 8 && size.y == 2); }

__global__ void rows(float** table) { table[threadIdx.x][0] = 1; }

namespace tiles {
template <int kWidth, class T = float>
__global__ void fill(T* cells) {
  cells[threadIdx.x % kWidth] = 1;
}
}  // namespace tiles

__global__ void overloaded(float* cell) { *cell = 1; }
__global__ void overloaded(int* cell) { atomicAdd(cell, 1); }

__global__ void position(int* cells) {
  assert(gridDim.y == 3 && gridDim.z == 1 && blockDim.z == 2);
  cells[((blockIdx.y * 2 + blockIdx.x) * 2 + threadIdx.z) * 2 + threadIdx.y] = 1;
}

__global__ void architecture() {
#ifdef __CUDA_ARCH__
  assert(__CUDA_ARCH__ == 860);
#endif
}

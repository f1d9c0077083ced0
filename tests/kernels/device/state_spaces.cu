// What each instruction may touch, and the cache of non-coherent loads.
// gpubmc: --kernel in_place --block 4 --engine both => verified
// gpubmc: --kernel own_write --block 1 --engine both => data-race at 21 "read-only cache"
// gpubmc: --kernel after_barrier --block 2 --engine both => data-race
// gpubmc: --kernel after_flag --grid 2 --arg flag=0 --engine both => data-race
// gpubmc: --kernel cached_shared --block 1 => invalid-access "works only on global memory"
// gpubmc: --kernel global_shared --block 1 => invalid-access
// gpubmc: --kernel atomic_local --block 1 => invalid-access
// gpubmc: --kernel write_constant --block 1 => invalid-access "is constant"
// gpubmc: --kernel pair_atomic --block 1 => invalid-access "misaligned"
// gpubmc: --kernel relaxed_vector --block 1 => invalid-access "misaligned"
// gpubmc: --kernel wide_struct --block 1 => verified
// gpubmc: => verified
#include <cuda_fp16.h>

__constant__ int table[2];

__global__ void in_place(int* cells) { cells[threadIdx.x] = __ldg(cells + threadIdx.x) + 1; }
__global__ void own_write(int2* cell, int* out) {
  cell->y = 1;
  *out = __ldg(cell).y;
}
__global__ void after_barrier(int* cell) {
  if (threadIdx.x == 0) atomicAdd(cell, 1);
  __syncthreads();
  int value;
  asm volatile("ld.global.nc.u32 %0, [%1];" : "=r"(value) : "l"(cell));
}
__global__ void after_flag(int* cell, int* flag) {
  if (blockIdx.x == 0) {
    *cell = 1;
    __threadfence();
    atomicExch(flag, 1);
  } else if (atomicAdd(flag, 0)) {
    __threadfence();
    cell[1] = __ldg(cell);
  }
}
__global__ void cached_shared(int* out) {
  __shared__ int cell;
  *out = __ldcg(&cell);
}
__global__ void global_shared() {
  __shared__ int cell;
  asm volatile("st.global.u32 [%0], 1;" ::"l"(&cell));
}
__global__ void atomic_local() {
  unsigned cell = 0;
  atomicCAS(&cell, 0, 1);
}
__global__ void write_constant() { const_cast<int*>(table)[1] = 1; }
__global__ void pair_atomic(__half* cells) { atomicAdd((__half2*)(cells + 1), __half2{}); }
__global__ void relaxed_vector(int* cells) {
  asm volatile("st.relaxed.gpu.v4.u32 [%0], {1, 2, 3, 4};" ::"l"(cells + 2));
}
struct alignas(64) Line {
  int first;
};
__global__ void wide_struct(int* cells) { ((Line*)(cells + 4))->first = 1; }

// Each launch may cache what an earlier one wrote.
int main() {
  int* cells;
  cudaMalloc(&cells, 8);
  in_place<<<1, 2>>>(cells);
  in_place<<<1, 2>>>(cells);
}

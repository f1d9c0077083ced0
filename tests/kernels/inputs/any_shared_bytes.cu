#include <cassert>

extern __shared__ float tile[];

// gpubmc: --kernel reverse --block 64 => invalid-access
// gpubmc: --kernel reverse --block 64 --shared-bytes any => verified
// gpubmc: --kernel reverse --block 4 --shared-bytes any --engine dpor => verified
// gpubmc: --kernel reverse --grid 100000 --block 256 --shared-bytes any --engine summary => verified
// gpubmc: --kernel reverse --grid 100000 --block 256 --shared-bytes any --engine summary -DRACY => data-race
// gpubmc: --kernel reverse --block 64 --shared-bytes any -DRACY => data-race
__global__ void reverse(float* x) {
  x += blockIdx.x * blockDim.x;
  tile[threadIdx.x] = x[threadIdx.x];
#ifndef RACY
  __syncthreads();
#endif
  x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

// gpubmc: --kernel fixed --block 5 --shared-bytes any => invalid-access
__global__ void fixed() {
  __shared__ float four[4];
  tile[threadIdx.x] = four[threadIdx.x];
}

// gpubmc: --kernel asks --block 1 --shared-bytes 64 => verified
// gpubmc: --kernel asks --block 1 --shared-bytes any => assertion
__global__ void asks() {
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  assert(bytes <= 64);
}

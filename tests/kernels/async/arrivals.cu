// The generations of a numbered barrier at which warps arrive without waiting.
// gpubmc: --kernel twice --block 64 => barrier-divergence
// gpubmc: --kernel recount --block 64 => verified
// gpubmc: --kernel recount --block 64 -DOPEN => barrier-divergence
// gpubmc: --kernel one_way --block 64 => verified
// gpubmc: --kernel one_way --block 64 -DWRITER=32 => data-race
#ifndef WRITER
#define WRITER 0
#endif

__global__ void twice() {
  if (threadIdx.x < 32) asm volatile("bar.arrive 1, 64; bar.arrive 1, 64;");
}

// The count may change, but only between generations.
__global__ void recount() {
  if (threadIdx.x < 32) asm volatile("bar.arrive 1, 64;");
#ifndef OPEN
  if (threadIdx.x >= 32) asm volatile("bar.sync 1, 64;");
#endif
  __syncthreads();
  if (threadIdx.x >= 32) asm volatile("bar.sync 1, 32;");
}

// A warp that only arrives learns nothing.
__global__ void one_way(int* out) {
  __shared__ int cell;
  if (threadIdx.x == WRITER) cell = 1;
  if (threadIdx.x < 32)
    asm volatile("bar.arrive 1, 64;");
  else
    asm volatile("bar.sync 1, 64;");
  if (threadIdx.x == 33 - WRITER) *out = cell;
}

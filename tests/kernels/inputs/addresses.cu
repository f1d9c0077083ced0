// The bits of an address, and the lives of locals.
// gpubmc: --kernel hashed --block 1 => assertion
// gpubmc: --kernel hashed_alike --block 2 => verified
// gpubmc: --kernel buffer_is_aligned --block 1 => verified
// gpubmc: --kernel variable_is_aligned --block 1 => assertion
// gpubmc: --kernel ordered --block 1 => assertion
// gpubmc: --kernel ordered --block 1 --arg b=@a+1 => verified
// gpubmc: --kernel rounded_up --block 1 => verified
// gpubmc: --kernel tagged --grid 400 => verified
// gpubmc: --kernel tagged --grid 1100 => inconclusive "high bits of an address"
// gpubmc: --kernel far --block 1 --arg cells=any:2 --arg step=0x1000000000 => invalid-access
// gpubmc: --kernel distance --block 1 => verified
// gpubmc: --kernel stale_array --block 1 --arg at=0..1 -DLENGTH=2 => assertion
// gpubmc: --kernel stale_array --block 1 --arg at=0..1 -DLENGTH=200 => assertion
// gpubmc: --kernel stale_callee --block 1 --arg at=0..1 => assertion
// gpubmc: --kernel stale_spin --block 1 --arg flag=0 => hang
// gpubmc: --kernel dangling --block 1 => invalid-access
#include <cstdint>

#ifndef LENGTH
#define LENGTH 2
#endif

__device__ int first, second;
__device__ unsigned bucket(const void* pointer) { return (uintptr_t)pointer / 4 % 5; }

__global__ void hashed() { assert((bucket(&second) + 5 - bucket(&first)) % 5 != 3); }
__global__ void hashed_alike() {
  __shared__ int in_bucket[5];
  if (threadIdx.x == 0) in_bucket[bucket(&first)] = 7;
  __syncthreads();
  assert(in_bucket[bucket(&first)] == 7);
}
__global__ void buffer_is_aligned(float* cells) {
  assert((uintptr_t)cells % 256 == 0 && (uintptr_t)cells / 4 % 8 == 0);
}
__global__ void variable_is_aligned() {
  __shared__ float cells[4];
  assert(((uintptr_t)cells & 15) == 0);
}
__global__ void ordered(int* a, int* b) { assert(a < b); }
__global__ void rounded_up() {
  __shared__ char bytes[64];
  *(int4*)(((uintptr_t)(bytes + 3) + 15) / 16 * 16) = {};
}
__global__ void tagged() {
  const uintptr_t word = (uintptr_t)malloc(1) | uintptr_t{blockIdx.x} << 48;
  *(char*)(word & (uintptr_t{1} << 48) - 1) = 1;
}
__global__ void far(int* cells, long step) {
  __shared__ int* kept;
  kept = cells + step;
  *kept = 1;
}
__global__ void distance(char* bytes, long length) { assert(bytes + length - bytes == length); }

__global__ void stale_array(int at) {
  for (int round = 0; round < 2; ++round) {
    int cells[LENGTH];
    if (round == 0) cells[at] = 1;
    assert(cells[at] == 1);
  }
}
__device__ int read_back(bool writes, int at) {
  int cells[2];
  if (writes) cells[at] = 1;
  return cells[at];
}
__global__ void stale_callee(int at) {
  for (int round = 0; round < 2; ++round) assert(read_back(round == 0, at) == 1);
}
__global__ void stale_spin(int* flag, bool polls) {
  for (;;) {
    int seen;
    if (polls) seen = atomicAdd(flag, 0);
    if (!polls || seen) break;
  }
}
__device__ int* address_of_local() {
  int local = 1;
  int* address = &local;
  return address;
}
__global__ void dangling() { assert(*address_of_local() == 1); }

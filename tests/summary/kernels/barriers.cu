// Loops with barriers, for a million iterations.
// gpubmc: --kernel staged --grid 100000 --block 128 --arg rounds=1000000 => verified
// gpubmc: --kernel staged --grid 100000 --block 128 --arg rounds=1000000 -DSTAGES=1 => data-race at 25,27
// gpubmc: --kernel staged --grid 100000 --block 128 --arg rounds=1000000 -DSKIPPED=777777 => data-race at 25,27
// gpubmc: --kernel ragged --grid 100000 --block 128 --arg n=128000000 => verified
// gpubmc: --kernel ragged --grid 100000 --block 128 --arg n=128000001 => barrier-divergence at 34
// gpubmc: --kernel ragged --grid 100000 --block 128 --arg n=128000001 --allow-early-exit => verified
// gpubmc: --kernel agreed --grid 100000 --block 128 => verified
// gpubmc: --kernel swizzled --grid 1000000 --block 32,32 => verified
// gpubmc: --kernel swizzled --grid 1000000 --block 32,32 '-DMIX=|' => data-race at 51
#ifndef STAGES
#define STAGES 3
#endif
#ifndef SKIPPED
#define SKIPPED -1
#endif
#ifndef MIX
#define MIX ^
#endif

__global__ void staged(const float* in, float* out, int rounds) {
  __shared__ float tiles[3][128];
  float sum = 0;
  for (int round = 0, stage = 0; round < rounds; ++round, stage = stage + 1 == STAGES ? 0 : stage + 1) {
    tiles[stage][threadIdx.x] = in[round];
    if (round != SKIPPED) __syncthreads();
    sum += tiles[stage][127 - threadIdx.x];
  }
  out[blockIdx.x * 128 + threadIdx.x] = sum;
}

__global__ void ragged(int n) {
  for (int at = threadIdx.x; at < n; at += blockDim.x) {
    __syncthreads();
  }
}

// What all threads read between two barriers is the same for all.
__global__ void agreed(const unsigned short* counts) {
  __shared__ int count;
  if (threadIdx.x == 0) count = counts[blockIdx.x];
  __syncthreads();
  for (int round = 0, rounds = count; round < rounds; ++round) {
    __syncthreads();
  }
}

__global__ void swizzled(float* out) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x MIX y] = x;
  __syncthreads();
  out[(blockIdx.x * 32 + y) * 32 + x] = tile[x][x ^ y];
}

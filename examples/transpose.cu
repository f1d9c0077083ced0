// Transposes a square matrix through a tile in shared memory. Each thread reads a cell that another wrote, so a barrier
// must stand between the two halves, and every thread of the block must reach it.
//
// gpubmc: --grid 2,2 --block 8,8 --arg n=16 --arg in=any:256 --arg out=any:256 => verified
// gpubmc: --grid 2,2 --block 8,8 --arg n=13 --arg in=any:169 --arg out=any:169 => verified
// gpubmc: --grid 2,2 --block 8,8 --arg n=16 -DNO_BARRIER => data-race at 18,24 "no barrier lies between"
// gpubmc: --grid 2,2 --block 8,8 --arg n=13 -DRETURN_EARLY => barrier-divergence at 20 "which has exited"
// gpubmc: --grid 2,2 --block 8,8 --arg n=16 --arg out=any:255 => invalid-access at 24
constexpr int kTile = 8;

__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[kTile][kTile + 1];
  int column = blockIdx.x * kTile + threadIdx.x;
  int row = blockIdx.y * kTile + threadIdx.y;
#ifdef RETURN_EARLY
  if (row >= n || column >= n) return;
#endif
  if (row < n && column < n) tile[threadIdx.y][threadIdx.x] = in[row * n + column];
#ifndef NO_BARRIER
  __syncthreads();
#endif
  column = blockIdx.y * kTile + threadIdx.x;
  row = blockIdx.x * kTile + threadIdx.y;
  if (row < n && column < n) out[row * n + column] = tile[threadIdx.x][threadIdx.y];
}

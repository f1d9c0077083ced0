// Merrill and Garland's scan with decoupled look-back. A tile announces its own total at once, adds up those of its
// predecessors until it meets one that knows its whole prefix, and then announces its own prefix.
// gpubmc: --grid 6 --block 32 --arg tiles=zeros:6 => verified
// gpubmc: --grid 32 --block 32 --arg tiles=zeros:32 -DBUG => data-race
#include "common.cuh"

enum : unsigned { kPending, kHasAggregate, kHasPrefix };

struct Tile {
  Word status;
  unsigned aggregate, inclusive_prefix;
};

// Each status is the one before plus 1, except in the first tile.
__device__ void announce(Tile& tile, unsigned status) {
  TWIN == 1 && blockIdx.x > 0 ? void(tile.status.fetch_add(1, kRelease)) : tile.status.store(status, kRelease);
}

__device__ unsigned look_back(Tile* tiles) {
  unsigned sum = 0;
  for (unsigned remaining = blockIdx.x; remaining > 0; --remaining) {
    Tile& earlier = tiles[remaining - 1];
    unsigned status = kPending;
    while (status == kPending) status = earlier.status.load(TWIN == 2 ? kRelaxed : CRUCIAL(kAcquire));
    if (TWIN == 2) fence(CRUCIAL(kAcquire));
    if (status == kHasPrefix) return sum + earlier.inclusive_prefix;
    sum += earlier.aggregate;
  }
  return sum;
}

// Every item of tile t weighs t + 1, so that each prefix can be checked.
__global__ void scan(Tile* tiles, unsigned* out) {
  __shared__ unsigned exclusive_prefix;
  const unsigned weight = blockIdx.x + 1;
  if (threadIdx.x == 0) {
    Tile& own = tiles[blockIdx.x];
    const unsigned aggregate = weight * blockDim.x;
    own.aggregate = aggregate;
    if (blockIdx.x > 0) announce(own, kHasAggregate);
    const unsigned before = look_back(tiles);
    assert(before == blockIdx.x * weight / 2 * blockDim.x);
    own.inclusive_prefix = before + aggregate;
    announce(own, kHasPrefix);
    exclusive_prefix = before;
  }
  __syncthreads();
  out[self()] = exclusive_prefix + threadIdx.x * weight;
}

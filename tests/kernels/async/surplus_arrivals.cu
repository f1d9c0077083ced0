// Either thread's arrival may be the one too many, and the other thread goes on.
// gpubmc: --arch sm_90 --grid 1 --block 2 --check assertion -DTHREAD=0 => assertion
// gpubmc: --arch sm_90 --grid 1 --block 2 --check assertion -DTHREAD=1 => assertion
// gpubmc: --arch sm_90 --grid 1 --block 2 --check invalid-access -DTHREAD=0 => invalid-access
#include <assert.h>

#include "explained.cuh"

__global__ void arrive_twice() {
  __shared__ Word filled;
  if (threadIdx.x == 0) set_up(&filled, 1);
  __syncthreads();
  arrive_expecting(&filled, 16);
  assert(threadIdx.x != THREAD);
}

// Lanes meet only at collectives of one form; before sm_70, only at one call. Barriers under uniform conditions.
// gpubmc: --kernel forms --block 2 -DONE=__shfl_xor_sync(3,v,1) -DOTHER=__shfl_xor_sync(3,v,1) => verified
// gpubmc: --kernel forms --block 2 -DONE=__shfl_xor_sync(3,v,1) -DOTHER=__shfl_xor_sync(3,v,1) --arch sm_61 => barrier-divergence "at one call"
// gpubmc: --kernel forms --block 2 -DONE=__shfl_xor_sync(3,v,1) -DOTHER=__shfl_sync(3,v,0) => barrier-divergence
// gpubmc: --kernel forms --block 2 -DONE=__any_sync(3,v) -DOTHER=__ballot_sync(3,v) => barrier-divergence
// gpubmc: --kernel forms --block 2 -DONE=__reduce_min_sync(3,v) -DOTHER=__reduce_max_sync(3,v) --arch sm_80 => barrier-divergence
// gpubmc: --kernel forms --block 2 -DONE=__shfl_sync(3,v,0,3) -DOTHER=__shfl_sync(3,v,0,3) => barrier-divergence "power of two"
// gpubmc: --kernel staggered --block 2 => verified
// gpubmc: --kernel staggered --block 2 --arch sm_60 => barrier-divergence
// gpubmc: --kernel lock --block 2 --arch sm_60 => inconclusive "no independent progress"
// gpubmc: --kernel steps --block 4 --arg cells=any:4 => verified
// gpubmc: --kernel steps --block 4 --arg cells=any:4 -DLAST=3 => data-race
#ifdef ONE
__global__ void forms(int v) {
  if (threadIdx.x == 0) {
    ONE;
  } else {
    OTHER;
  }
}
#endif

__global__ void staggered() {
  for (int round = 0; round < 2; ++round) {
    if (round == threadIdx.x) __syncwarp(3);
  }
}

__device__ int taken;
__global__ void lock() {
  while (atomicExch(&taken, 1)) {
  }
  atomicExch(&taken, 0);
}

#ifndef LAST
#define LAST 0
#endif
__global__ void steps(int* cells, unsigned enabled) {
  for (int step = 0; step < 8; ++step) {
    if (enabled >> step & 1) {
      if (threadIdx.x == step % 4) ++cells[0];
      if (step != 3 || LAST != 3) __syncthreads();
    }
    __shfl_xor_sync(15, step, 1);
  }
}

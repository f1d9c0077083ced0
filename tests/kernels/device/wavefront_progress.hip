// The lanes of a wavefront make no independent progress.
// gpubmc: --kernel lock --block 2 => inconclusive "no independent progress"
// gpubmc: --kernel lock --block 2 --engine dpor => inconclusive "no independent progress"
// gpubmc: --kernel lock --grid 2 --engine both => verified
// gpubmc: --kernel lock_in_loop --block 2 --engine both => verified
// gpubmc: --kernel branches --block 2 => inconclusive "no independent progress"
// gpubmc: --kernel all_arrive --block 2 --engine both => verified
// gpubmc: --kernel one_space --block 2 => data-race
#include <hip/hip_runtime.h>

__device__ int word, data;

__global__ void lock() {
  while (atomicExch(&word, 1)) {
  }
  atomicExch(&word, 0);
}

__global__ void lock_in_loop() {
  for (bool done = false; !done;) {
    if (atomicExch(&word, 1) == 0) {
      atomicExch(&word, 0);
      done = true;
    }
  }
}

__global__ void branches() {
  if (threadIdx.x == 1) {
    atomicExch(&word, 1);
  } else {
    while (atomicAdd(&word, 0) == 0) {
    }
  }
}

__global__ void all_arrive() {
  atomicAdd(&word, 1);
  while (atomicAdd(&word, 0) < 2) {
  }
}

__global__ void one_space() {
  __shared__ int cell;
  if (threadIdx.x == 0) {
    cell = 1;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup-one-as");
    atomicExch(&word, 1);
  } else if (atomicAdd(&word, 0)) {
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup-one-as");
    data = cell;
  }
}

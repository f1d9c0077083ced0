// The file is shown hipcc's macros, and none of CUDA's.
// gpubmc: --block 2 --arch gfx1100 => data-race
// gpubmc: --block 2 -DHIP_VERSION_MAJOR=5 => verified
// gpubmc: --block 2 -DASKS => inconclusive at 18 "asks for `__builtin_amdgcn_ds_permute`"
#include <hip/hip_runtime.h>

#if !defined(__AMDGCN__) || !defined(__clang__) || HIP_VERSION / 10000000 != HIP_VERSION_MAJOR
#error "a macro of hipcc's is missing"
#endif
#if defined(__CUDA__) || defined(__NVPTX__) || defined(CUDART_VERSION) || defined(__CUDACC_VER_MAJOR__)
#error "hipcc has no such macro"
#endif

__global__ void store(int* cell) {
#if defined(__GFX11__) && __HIP_ARCH_HAS_WARP_SHUFFLE__ && HIP_VERSION_MAJOR >= 6
  *cell = 1;
#elif defined(ASKS)
#if __has_builtin(__builtin_amdgcn_ds_permute)
  *cell = 2;
#endif
#endif
}

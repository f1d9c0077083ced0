// The file is shown nvcc's macros and no others, and -D decides the toolkit's version for the runtime too.
// gpubmc: -DVERSION=12000 -DARCH=700 => verified
// gpubmc: -DVERSION=12080 -DARCH=900 -DSPECIFIC --arch sm_90a -DCUDART_VERSION=12080 => verified
// gpubmc: -DVERSION=11040 -DARCH=520 --arch sm_52 -D__CUDACC_VER_MAJOR__=11 -D__CUDACC_VER_MINOR__=4 => verified
#if !defined(__NVCC__) || !defined(__CUDACC__) || __GNUC__ < 7 || __CUDA_ARCH_LIST__ != ARCH || INT_MAX < 70000
#error "a macro of nvcc's is missing"
#endif
#if defined(__clang__) || defined(__CUDA__) || defined(__NVPTX__) || defined(__OPTIMIZE__) || defined(CUDA_VERSION)
#error "nvcc has no such macro"
#endif
#if defined(__CUDA_ARCH__) && defined(SPECIFIC) != (defined(__CUDA_ARCH_FEAT_SM90_ALL) && __CUDA_ARCH_SPECIFIC__ == 900)
#error "only sm_90a has these"
#endif

#include <cuda.h>

#include <cuda/atomic>

static_assert(CUDA_VERSION == VERSION && CUDART_VERSION == VERSION);
static_assert(__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10 == VERSION);
static_assert(cuda::thread_scope_system == 0 && cuda::thread_scope_block == 2 && cuda::thread_scope_thread == 10);

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double*, double) { return 0; }
#endif

int main() {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  assert(version == VERSION);
}

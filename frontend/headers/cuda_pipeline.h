// The C functions for `cp.async`, and the class over them that came before cuda::pipeline.
#pragma once
#pragma clang system_header

#include "cuda_awbarrier.h"
#include "cuda_pipeline_primitives.h"

#ifdef __GPUBMC_REAL_LIBCU
#include <cuda/barrier>
#else
namespace cuda {
struct __block_scope_barrier_base;
}
#endif

namespace nvcuda {
namespace experimental {

class pipeline {
 public:
  __device__ pipeline() {}
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  __device__ size_t commit() { return __pipeline_commit(), __batches++; }
  __device__ void commit_and_wait() { commit(), __pipeline_wait_prior(0); }
  // As in the toolkit, it waits for the batches before that one.
  __device__ void wait(size_t batch) { __pipeline_wait_prior(batch < __batches ? __batches - batch : 0); }
  template <unsigned Pending>
  __device__ void wait_prior() {
    __pipeline_wait_prior(Pending);
  }
  __device__ void arrive_on(awbarrier& barrier) { __gpubmc_copies_arrive(&barrier, true); }
  __device__ void arrive_on(cuda::__block_scope_barrier_base& barrier) { __gpubmc_copies_arrive(&barrier, true); }

 private:
  size_t __batches = 0;
};

template <size_t Size, class T>
__device__ auto segment(T* first) -> T (*)[Size] {
  return reinterpret_cast<T(*)[Size]>(first);
}

template <class T>
__device__ void memcpy_async(T& to, const T& from, pipeline&) {
  if constexpr (__is_trivially_copyable(T)) {
    __gpubmc_copy_share(&to, &from, sizeof(T), alignof(T), 0, 1);
  } else {
    to = from;
  }
}

template <class T, size_t Written, size_t Read>
__device__ void memcpy_async(T (*to)[Written], const T (*from)[Read], pipeline&) {
  static_assert(sizeof *to == 4 || sizeof *to == 8 || sizeof *to == 16, "a segment has 4, 8 or 16 bytes");
  static_assert(Read <= Written, "the source is longer than the destination");
  if (__is_trivially_copyable(T) && __gpubmc_copies_asynchronously(to, from))
    return __pipeline_memcpy_async(to, from, sizeof *to, sizeof *to - sizeof *from);
  for (size_t at = 0; at < Written; ++at) (*to)[at] = at < Read ? (*from)[at] : T();
}

}  // namespace experimental
}  // namespace nvcuda

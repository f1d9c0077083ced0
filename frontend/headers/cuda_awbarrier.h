// The class for an mbarrier that came before cuda::barrier.
#pragma once
#pragma clang system_header

#include "cuda_awbarrier_primitives.h"

namespace nvcuda {
namespace experimental {

struct awbarrier {
  struct arrival_token {
    __device__ uint32_t pending_count() const { return __mbarrier_token_pending_count(__token); }
    __mbarrier_token_t __token;
  };

  awbarrier() = default;
  awbarrier(const awbarrier&) = delete;
  awbarrier& operator=(const awbarrier&) = delete;
  static __GPUBMC_INLINE constexpr uint32_t max() { return (1 << 14) - 1; }

  __device__ arrival_token arrive() { return {__mbarrier_arrive(&__word)}; }
  __device__ arrival_token arrive_and_drop() { return {__mbarrier_arrive_and_drop(&__word)}; }
  __device__ void arrive_and_wait() { wait(arrive()); }
  __device__ void wait(arrival_token token) {
    while (!try_wait(token, 0)) {
    }
  }
  __device__ bool try_wait(arrival_token token, uint32_t) { return __mbarrier_test_wait(&__word, token.__token); }
  __device__ bool try_wait_parity(bool parity, uint32_t) { return __mbarrier_test_wait_parity(&__word, parity); }
  __device__ bool timed_wait(arrival_token token, uint32_t) { return try_wait(token, 0); }
  __device__ bool timed_wait_parity(bool parity, uint32_t) { return try_wait_parity(parity, 0); }

  __mbarrier_t __word;
};

__device__ inline void init(awbarrier* barrier, uint32_t expected) { __mbarrier_init(&barrier->__word, expected); }
__device__ inline void inval(awbarrier* barrier) { __mbarrier_inval(&barrier->__word); }

}  // namespace experimental
}  // namespace nvcuda

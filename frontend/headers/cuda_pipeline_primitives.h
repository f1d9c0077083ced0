// CUDA's C functions for `cp.async`. The copies are asynchronous on every architecture.
#pragma once
#pragma clang system_header

#include "cuda_awbarrier_primitives.h"
#include "gpubmc/cuda_copies.h"

__GPUBMC_LAZY void __pipeline_memcpy_async(void* to, const void* from, size_t size, size_t zeros = 0) {
  if (zeros == 0) return __gpubmc_copy_async(to, from, size);
  __gpubmc_copy_async_padded(to, from, size, size - zeros);
}
__GPUBMC_LAZY void __pipeline_commit() { __gpubmc_commit_copies(); }
__GPUBMC_LAZY void __pipeline_wait_prior(size_t pending) { __gpubmc_await_copies(pending); }
__GPUBMC_LAZY void __pipeline_arrive_on(__mbarrier_t* barrier) { __gpubmc_copies_arrive(barrier, true); }

// The part of <cuda/barrier> that treats a block's barrier as an mbarrier: counts of bytes, and bulk copies. Each
// function is the PTX that it stands for.
#pragma once
#pragma clang system_header

#if __has_include(<cuda/ptx>)
#include <cuda/ptx>
#endif

typedef struct CUtensorMap_st CUtensorMap;

#define __cccl_lib_local_barrier_arrive_tx 202310L
#define __cccl_lib_experimental_ctk12_cp_async_exposure 202310L

namespace cuda {
namespace device {

using __native = barrier<thread_scope_block>;

__GPUBMC_LAZY uint64_t* barrier_native_handle(__native& barrier) { return reinterpret_cast<uint64_t*>(&barrier); }

__GPUBMC_LAZY void barrier_expect_tx(__native& barrier, ptrdiff_t bytes) {
  asm volatile("mbarrier.expect_tx.shared.b64 [%0], %1;" ::"l"(&barrier), "r"(unsigned(bytes)));
}

__GPUBMC_LAZY uint64_t barrier_arrive_tx(__native& barrier, ptrdiff_t count, ptrdiff_t bytes) {
  if (count != 1) return barrier_expect_tx(barrier, bytes), barrier.arrive(count);
  uint64_t state;
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], %2;"
               : "=l"(state)
               : "l"(&barrier), "r"(unsigned(bytes)));
  return state;
}

namespace experimental {

__GPUBMC_LAZY void cp_async_bulk_global_to_shared(void* to, const void* from, uint32_t bytes, __native& barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"l"(to),
               "l"(from), "r"(bytes), "l"(&barrier));
}

__GPUBMC_LAZY void cp_async_bulk_shared_to_global(void* to, const void* from, uint32_t bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "l"(from), "r"(bytes));
}

#define __GPUBMC_UNPACKED(...) __VA_ARGS__
#define __GPUBMC_TENSOR_COPIES(dimensions, text, parameters, ...)                                                \
  __GPUBMC_LAZY void cp_async_bulk_tensor_##dimensions##_global_to_shared(                                       \
      void* to, const CUtensorMap* map, __GPUBMC_UNPACKED parameters, __native& barrier) {                       \
    asm volatile("cp.async.bulk.tensor." #dimensions                                                             \
                 ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {" text "}], [%2];" ::"l"(to), \
                 "l"(map), "l"(&barrier), __VA_ARGS__);                                                          \
  }                                                                                                              \
  __GPUBMC_LAZY void cp_async_bulk_tensor_##dimensions##_shared_to_global(                                       \
      const CUtensorMap* map, __GPUBMC_UNPACKED parameters, const void* from) {                                  \
    asm volatile("cp.async.bulk.tensor." #dimensions ".global.shared::cta.bulk_group [%1, {" text                \
                 "}], [%0];" ::"l"(from),                                                                        \
                 "l"(map), "n"(0), __VA_ARGS__);                                                                 \
  }

__GPUBMC_TENSOR_COPIES(1d, "%3", (int a), "r"(a))
__GPUBMC_TENSOR_COPIES(2d, "%3, %4", (int a, int b), "r"(a), "r"(b))
__GPUBMC_TENSOR_COPIES(3d, "%3, %4, %5", (int a, int b, int c), "r"(a), "r"(b), "r"(c))
__GPUBMC_TENSOR_COPIES(4d, "%3, %4, %5, %6", (int a, int b, int c, int d), "r"(a), "r"(b), "r"(c), "r"(d))
__GPUBMC_TENSOR_COPIES(5d, "%3, %4, %5, %6, %7", (int a, int b, int c, int d, int e), "r"(a), "r"(b), "r"(c), "r"(d),
                       "r"(e))

__GPUBMC_LAZY void fence_proxy_async_shared_cta() { asm volatile("fence.proxy.async.shared::cta;"); }
__GPUBMC_LAZY void cp_async_bulk_commit_group() { asm volatile("cp.async.bulk.commit_group;"); }
template <int Pending>
__device__ void cp_async_bulk_wait_group_read() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending));
}

}  // namespace experimental

template <class T, size_t Alignment>
__device__ async_contract_fulfillment memcpy_async_tx(T* to, const T* from, aligned_size_t<Alignment> bytes,
                                                      __native& barrier) {
  static_assert(Alignment >= 16, "`memcpy_async_tx` needs an alignment of 16 bytes");
  experimental::cp_async_bulk_global_to_shared(to, from, bytes, barrier);
  return async;
}

}  // namespace device
}  // namespace cuda

// The bulk copies that <cuda/barrier> declares, which includes this after its own definitions.
#pragma once
#pragma clang system_header

#include <cuda/ptx>

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define __cccl_lib_experimental_ctk12_cp_async_exposure
#endif

typedef struct CUtensorMap_st CUtensorMap;

namespace cuda {
namespace device {
namespace experimental {

__GPUBMC_LAZY void cp_async_bulk_global_to_shared(void* to, const void* from, uint32_t bytes,
                                                  barrier<thread_scope_block>& done) {
  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, to, from, bytes, barrier_native_handle(done));
}
__GPUBMC_LAZY void cp_async_bulk_shared_to_global(void* to, const void* from, uint32_t bytes) {
  ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, to, from, bytes);
}

#define __GPUBMC_UNPACKED(...) __VA_ARGS__
#define __GPUBMC_TENSOR_COPIES(rank, parameters, ...)                                                                 \
  __GPUBMC_LAZY void cp_async_bulk_tensor_##rank##_global_to_shared(                                                  \
      void* to, const CUtensorMap* map, __GPUBMC_UNPACKED parameters, barrier<thread_scope_block>& done) {            \
    const int32_t at[]{__VA_ARGS__};                                                                                  \
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, to, map, at, barrier_native_handle(done));       \
  }                                                                                                                   \
  __GPUBMC_LAZY void cp_async_bulk_tensor_##rank##_shared_to_global(const CUtensorMap* map,                           \
                                                                    __GPUBMC_UNPACKED parameters, const void* from) { \
    const int32_t at[]{__VA_ARGS__};                                                                                  \
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, map, at, from);                                   \
  }
__GPUBMC_TENSOR_COPIES(1d, (int x), x)
__GPUBMC_TENSOR_COPIES(2d, (int x, int y), x, y)
__GPUBMC_TENSOR_COPIES(3d, (int x, int y, int z), x, y, z)
__GPUBMC_TENSOR_COPIES(4d, (int x, int y, int z, int v), x, y, z, v)
__GPUBMC_TENSOR_COPIES(5d, (int x, int y, int z, int v, int w), x, y, z, v, w)

__GPUBMC_LAZY void fence_proxy_async_shared_cta() { ptx::fence_proxy_async(ptx::space_shared); }
__GPUBMC_LAZY void cp_async_bulk_commit_group() { ptx::cp_async_bulk_commit_group(); }
template <int Pending>
__device__ void cp_async_bulk_wait_group_read() {
  ptx::cp_async_bulk_wait_group_read(ptx::n32_t<Pending>());
}

}  // namespace experimental

template <class T, size_t Alignment>
__device__ async_contract_fulfillment memcpy_async_tx(T* to, const T* from, aligned_size_t<Alignment> bytes,
                                                      barrier<thread_scope_block>& done) {
  static_assert(Alignment >= 16, "`memcpy_async_tx` needs an alignment of 16 bytes");
  experimental::cp_async_bulk_global_to_shared(to, from, size_t(bytes), done);
  return async_contract_fulfillment::async;
}

}  // namespace device
}  // namespace cuda

// The part of <cuda/ptx> that has bulk copies and asynchronous stores.
#pragma once
#pragma clang system_header

namespace cuda {
namespace ptx {

#define __GPUBMC_RANGE "l"(to), "l"(from), "r"(bytes)
#define __GPUBMC_TO_SHARED(opcode) \
  asm volatile(opcode __GPUBMC_SIGNALS " [%0], [%1], %2, [%3];" ::__GPUBMC_RANGE, "l"(barrier) : "memory")
#define __GPUBMC_TO_GLOBAL(opcode) \
  asm volatile(opcode ".global.shared::cta.bulk_group [%0], [%1], %2;" ::__GPUBMC_RANGE : "memory")
#define __GPUBMC_FROM_GLOBAL(opcode) __GPUBMC_TO_SHARED(opcode ".global")

template <dot_space Space>
__device__ void cp_async_bulk(space_t<Space>, space_global_t, void* to, const void* from, uint32_t bytes,
                              uint64_t* barrier) {
  __GPUBMC_BY_SPACE(__GPUBMC_FROM_GLOBAL, "cp.async.bulk");
}
__GPUBMC_LAZY void cp_async_bulk(space_cluster_t, space_global_t, void* to, const void* from, uint32_t bytes,
                                 uint64_t* barrier, uint16_t blocks) {
  asm volatile("cp.async.bulk.shared::cluster.global.multicast::cluster" __GPUBMC_SIGNALS " [%0], [%1], %2, [%3], %4;"
               :
               : __GPUBMC_RANGE, "l"(barrier), "h"(blocks)
               : "memory");
}
__GPUBMC_LAZY void cp_async_bulk(space_cluster_t, space_shared_t, void* to, const void* from, uint32_t bytes,
                                 uint64_t* barrier) {
  __GPUBMC_TO_SHARED("cp.async.bulk.shared::cluster.shared::cta");
}
__GPUBMC_LAZY void cp_async_bulk(space_global_t, space_shared_t, void* to, const void* from, uint32_t bytes) {
  __GPUBMC_TO_GLOBAL("cp.async.bulk");
}

__GPUBMC_LAZY void cp_async_bulk_commit_group() { __GPUBMC_BARE("cp.async.bulk.commit_group"); }
template <int __n_dim>
__device__ void cp_async_bulk_wait_group(n32_t<__n_dim>) {
  asm volatile("cp.async.bulk.wait_group %0;" ::"n"(__n_dim) : "memory");
}
template <int __n_dim>
__device__ void cp_async_bulk_wait_group_read(n32_t<__n_dim>) {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(__n_dim) : "memory");
}

template <dot_op Op, class T>
__device__ void cp_reduce_async_bulk(space_cluster_t, space_shared_t, op_t<Op>, T* to, const T* from, uint32_t bytes,
                                     uint64_t* barrier) {
  __GPUBMC_BY_OP(__GPUBMC_BY_TYPE, __GPUBMC_TO_SHARED, "cp.reduce.async.bulk.shared::cluster.shared::cta");
}
template <dot_op Op, class T>
__device__ void cp_reduce_async_bulk(space_global_t, space_shared_t, op_t<Op>, T* to, const T* from, uint32_t bytes) {
  __GPUBMC_BY_OP(__GPUBMC_BY_TYPE, __GPUBMC_TO_GLOBAL, "cp.reduce.async.bulk");
}

#define __GPUBMC_LOAD_BOX(box, opcode)                                   \
  asm volatile(opcode ".global" __GPUBMC_SIGNALS " [%6], " box ", [%7];" \
               :                                                         \
               : __GPUBMC_BOX, "l"(to), "l"(barrier)                     \
               : "memory")
#define __GPUBMC_MULTICAST_BOX(box, opcode)                                                     \
  asm volatile(opcode ".global.multicast::cluster" __GPUBMC_SIGNALS " [%6], " box ", [%7], %8;" \
               :                                                                                \
               : __GPUBMC_BOX, "l"(to), "l"(barrier), "h"(blocks)                               \
               : "memory")
#define __GPUBMC_STORE_BOX(box, opcode) \
  asm volatile(opcode ".global.shared::cta.bulk_group " box ", [%6];" ::__GPUBMC_BOX, "l"(from) : "memory")

template <dot_space Space, size_t __n_dim>
__device__ void cp_async_bulk_tensor(space_t<Space>, space_global_t, void* to, const void* map,
                                     const int32_t (&at)[__n_dim], uint64_t* barrier) {
  __GPUBMC_BY_SPACE(__GPUBMC_BY_RANK, __GPUBMC_LOAD_BOX, "cp.async.bulk.tensor");
}
template <size_t __n_dim>
__device__ void cp_async_bulk_tensor(space_cluster_t, space_global_t, void* to, const void* map,
                                     const int32_t (&at)[__n_dim], uint64_t* barrier, uint16_t blocks) {
  __GPUBMC_BY_RANK(__GPUBMC_MULTICAST_BOX, "cp.async.bulk.tensor.shared::cluster");
}
template <size_t __n_dim>
__device__ void cp_async_bulk_tensor(space_global_t, space_shared_t, const void* map, const int32_t (&at)[__n_dim],
                                     const void* from) {
  __GPUBMC_BY_RANK(__GPUBMC_STORE_BOX, "cp.async.bulk.tensor");
}
template <dot_op Op, size_t __n_dim>
__device__ void cp_reduce_async_bulk_tensor(space_global_t, space_shared_t, op_t<Op>, const void* map,
                                            const int32_t (&at)[__n_dim], const void* from) {
  __GPUBMC_BY_OP(__GPUBMC_BY_RANK, __GPUBMC_STORE_BOX, "cp.reduce.async.bulk.tensor");
}

template <class T>
__device__ uint64_t __bits_of(const T& value) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  if constexpr (sizeof(T) == 4) {
    return __builtin_bit_cast(uint32_t, value);
  } else {
    return __builtin_bit_cast(uint64_t, value);
  }
}

#define __GPUBMC_STORE_ASYNC(type, values)                                                            \
  asm volatile("st.async.shared::cluster" __GPUBMC_SIGNALS type " [%0], " values ", [%1];"            \
               :                                                                                      \
               : "l"(to), "l"(barrier), "l"(__bits_of(value[0])), "l"(__bits_of(value[1 % __n_dim])), \
                 "l"(__bits_of(value[2 % __n_dim])), "l"(__bits_of(value[3 % __n_dim]))               \
               : "memory")
template <class T, size_t __n_dim>
__device__ void st_async(T* to, const T (&value)[__n_dim], uint64_t* barrier) {
  static_assert(__n_dim * sizeof(T) <= 16 && __n_dim != 3);
  if constexpr (__n_dim == 1 && sizeof(T) == 4) __GPUBMC_STORE_ASYNC(".b32", "%2");
  if constexpr (__n_dim == 1 && sizeof(T) == 8) __GPUBMC_STORE_ASYNC(".b64", "%2");
  if constexpr (__n_dim == 2 && sizeof(T) == 4) __GPUBMC_STORE_ASYNC(".v2.b32", "{%2, %3}");
  if constexpr (__n_dim == 2 && sizeof(T) == 8) __GPUBMC_STORE_ASYNC(".v2.b64", "{%2, %3}");
  if constexpr (__n_dim == 4) __GPUBMC_STORE_ASYNC(".v4.b32", "{%2, %3, %4, %5}");
}
template <class T>
__device__ void st_async(T* to, const T& value, uint64_t* barrier) {
  const T values[]{value};
  st_async(to, values, barrier);
}

#define __GPUBMC_REDUCE_ASYNC(opcode)                                                                       \
  asm volatile(opcode __GPUBMC_SIGNALS " [%0], %1, [%2];" ::"l"(to), "l"(__bits_of(T(value))), "l"(barrier) \
               : "memor"                                                                                    \
                 "y")
template <dot_op Op, class T, class U, class Word>
__device__ void red_async(op_t<Op>, T* to, const U& value, Word* barrier) {
  __GPUBMC_BY_OP(__GPUBMC_BY_TYPE, __GPUBMC_REDUCE_ASYNC, "red.async.relaxed.cluster.shared::cluster");
}

}  // namespace ptx
}  // namespace cuda

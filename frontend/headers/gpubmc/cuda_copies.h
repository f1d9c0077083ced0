// What the libraries of asynchronous copies share: the runtime's copies and mbarriers, and the thread's groups.
#pragma once
#pragma clang system_header

extern "C" {
__device__ void __gpubmc_commit(int queue);
__device__ void __gpubmc_await(int queue, int awaited, unsigned pending);
__device__ void __gpubmc_copy_async(void* to, const void* from, unsigned size);
__device__ void __gpubmc_copy_async_padded(void* to, const void* from, unsigned size, unsigned bytes);
__device__ void __gpubmc_copies_arrive(void* barrier, bool increments);
__device__ bool __gpubmc_copies_asynchronously(const void* to, const void* from);
__device__ bool __gpubmc_copy_share(void* to, const void* from, size_t bytes, size_t alignment, size_t rank,
                                    size_t members);
}

__GPUBMC_LAZY void __gpubmc_commit_copies() { __gpubmc_commit(__GPUBMC_COPIES); }
// NVIDIA's libraries leave at most 8 groups in flight.
__GPUBMC_LAZY void __gpubmc_await_copies(size_t pending) {
  __gpubmc_await(__GPUBMC_COPIES, __GPUBMC_GROUPS, pending < 8 ? pending : 8);
}

template <class T>
constexpr size_t __gpubmc_alignment = alignof(T);
template <>
constexpr size_t __gpubmc_alignment<void> = 1;

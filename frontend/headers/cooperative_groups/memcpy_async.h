// A group's asynchronous copies. Each is a group of copies of every member; a wait also synchronises the members.
#pragma once
#pragma clang system_header

#include <cooperative_groups.h>
#include <cuda_pipeline.h>

namespace cooperative_groups {

// A size such as cuda::aligned_size_t gives the alignment in place of the type of the elements.
template <class T, class Size>
constexpr size_t __alignment_for = __gpubmc_alignment<T>;
template <class T, template <size_t> class Size, size_t Alignment>
constexpr size_t __alignment_for<T, Size<Alignment>> = Alignment;

// Bytes that fill no whole chunk are left out.
template <size_t Alignment, class Group>
__device__ void __copy(const Group& group, void* to, const void* from, size_t bytes) {
  constexpr size_t chunk = Alignment < 16 ? Alignment : 16;
  __gpubmc_copy_share(to, from, bytes - bytes % chunk, chunk, group.thread_rank(), group.size());
}

template <class Group, class T, class Size>
__device__ void memcpy_async(const Group& group, T* to, const T* from, const Size& bytes) {
  __copy<__alignment_for<T, Size>>(group, to, from, bytes);
  __pipeline_commit();
}

// These sizes count elements.
template <class Group, class T, class Room, class Size>
__device__ void memcpy_async(const Group& group, T* to, const Room& room, const T* from, const Size& size) {
  __copy<__alignment_for<T, Size>>(group, to, from, min(size_t(room), size_t(size)) * sizeof(T));
  __pipeline_commit();
}

template <unsigned Pending, class Group>
__device__ void wait_prior(const Group& group) {
  __pipeline_wait_prior(Pending);
  group.sync();
}

template <class Group>
__device__ void wait(const Group& group) {
  wait_prior<0>(group);
}

template <class Group, class T>
__device__ void memcpy_async(Group& group, T* to, size_t room, const T* from, size_t size,
                             nvcuda::experimental::pipeline& pipeline) {
  __copy<alignof(T)>(group, to, from, min(room, size) * sizeof(T));
  pipeline.commit();
}

template <unsigned Pending, class Group>
__device__ void wait_prior(Group& group, nvcuda::experimental::pipeline&) {
  wait_prior<Pending>(group);
}

template <class Group>
__device__ void wait(Group& group, nvcuda::experimental::pipeline& pipeline, size_t batch) {
  pipeline.wait(batch);
  group.sync();
}

}  // namespace cooperative_groups

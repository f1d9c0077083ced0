// Cooperative groups. Every group is a thread_group, which says which threads it has; the classes derived from it add
// what their kind allows. Where the documents leave a result open, it is that of the vendor's headers. Groups of
// several grids are not declared.
#pragma once
#pragma clang system_header

#ifdef __HIP__
#define __GPUBMC_GROUP_SCOPE(scope)
#else
#include "gpubmc/cuda_clusters.h"
#include "gpubmc/cuda_scopes.h"
#define __GPUBMC_GROUP_SCOPE(scope) static constexpr cuda::thread_scope thread_scope = cuda::thread_scope_##scope;
#endif

extern "C" {
__device__ unsigned __gpubmc_rank_in_block();
__device__ unsigned __gpubmc_block_threads();
__device__ unsigned __gpubmc_block_number();
__device__ bool __gpubmc_is_cooperative();
__device__ void __gpubmc_grid_barrier();
__device__ unsigned __gpubmc_grid_arrive();
__device__ void __gpubmc_grid_wait(unsigned phase);
__device__ void __gpubmc_this_cluster();
__device__ void __gpubmc_cluster_group_barrier();
__device__ unsigned __gpubmc_barrier_vote_all(unsigned number, int meeting, unsigned predicate);
__device__ void __gpubmc_tile_barrier(unsigned size);
__device__ __attribute__((noreturn)) void __gpubmc_fail(const char* message);
}

// From sm_80 the driver sets memory aside for tiles of several warps. Before that the program provides it.
#if !defined(__HIP__) && __CUDA_ARCH__ >= 800
#define __GPUBMC_HAS_TILE_MEMORY 1
#else
#define __GPUBMC_HAS_TILE_MEMORY 0
#endif

namespace cooperative_groups {

#ifdef __HIP__
constexpr bool __is_hip = true;
__GPUBMC_LAZY void __sync_block() { __syncthreads(); }
#else
constexpr bool __is_hip = false;
__GPUBMC_LAZY void __sync_block() { __barrier_sync(0); }
#endif

#if __GPUBMC_HAS_TILE_MEMORY && !defined(_CG_USER_PROVIDED_SHARED_MEMORY)
constexpr bool __tiling_sets_up_memory = true;
#else
constexpr bool __tiling_sets_up_memory = false;
#endif

class thread_group {
 public:
  __GPUBMC_GROUP_SCOPE(device)
  enum class __kind { lanes, warps, block, cluster, grid };

  // A group of lanes is named by `mask`; one of warps is a tile of `size` consecutive threads.
  __device__ thread_group(__kind kind, unsigned long mask, unsigned long long size, unsigned long long rank,
                          unsigned siblings = 1, unsigned place = 0)
      : __is(kind), __mask(mask), __size(size), __rank(rank), __siblings(siblings), __place(place) {}

  __device__ unsigned long long size() const { return __size; }
  __device__ unsigned long long num_threads() const { return __size; }
  __device__ unsigned long long thread_rank() const { return __rank; }
  __device__ bool is_valid() const { return __is != __kind::grid || __gpubmc_is_cooperative(); }
  __device__ void sync() const {
    if (__is == __kind::lanes)
      __gpubmc_warp_barrier(__mask, __GPUBMC_ALL_SPACES);
    else if (__is == __kind::warps)
      __sync_warps();
    else if (__is == __kind::block)
      __sync_block();
    else if (__is == __kind::cluster)
      __gpubmc_cluster_group_barrier();
    else
      __gpubmc_grid_barrier();
  }

  __device__ void __sync_warps() const {
    if (__served_threads == 0) {
      __gpubmc_misuse(
          "before sm_80, a tile of several warps needs a block from `this_thread_block(block_tile_memory&)`; see "
          "--arch");
    }
    __gpubmc_tile_barrier(__size);
  }

  // The lanes of the `count` members from rank `first` on, in a group of lanes.
  __device__ unsigned long __lanes_of(unsigned first, unsigned count) const {
    unsigned long lanes = 0;
    for (unsigned lane = 0, rank = 0; lane < warpSize; rank += __mask >> lane++ & 1)
      lanes |= (__mask >> lane & (rank - first < count)) << lane;
    return lanes;
  }

  // A grid is cut as its blocks are. The last tile has only the threads that are left.
  __device__ thread_group __tile(unsigned size) const {
    if (size == 0 || (size & (size - 1)) != 0) __gpubmc_fail("a tile's size is not a power of two");
    if (size > warpSize) __gpubmc_fail("a tile whose size is not a template argument is larger than a warp");
    const bool is_of_lanes = __is == __kind::lanes;
    if (is_of_lanes && __size <= size) return *this;
    const unsigned whole = is_of_lanes ? __size : __gpubmc_block_threads();
    const unsigned own = is_of_lanes ? __rank : __gpubmc_rank_in_block();
    const unsigned rank = own % size, count = min(size, whole - (own - rank));
    const unsigned long lanes =
        is_of_lanes ? __lanes_of(own - rank, size) : ~0ul >> (64 - count) << (__gpubmc_lane() - rank);
    return {__kind::lanes, lanes, count, rank, (whole + size - 1) / size, own / size};
  }

  __kind __is;
  unsigned long __mask;
  unsigned long long __size, __rank;
  unsigned __siblings, __place;
  unsigned __served_threads = __GPUBMC_HAS_TILE_MEMORY || __is_hip ? 1024 : 0;  // by the memory for large tiles
};

class thread_block : public thread_group {
 public:
  __GPUBMC_GROUP_SCOPE(block)
  struct arrival_token {};

  __device__ thread_block() : thread_group(__kind::block, 0, size(), thread_rank()) {}
  static __device__ void sync() { __sync_block(); }
  static __device__ unsigned size() { return __gpubmc_block_threads(); }
  static __device__ unsigned num_threads() { return __gpubmc_block_threads(); }
  static __device__ unsigned thread_rank() { return __gpubmc_rank_in_block(); }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 group_dim() { return blockDim; }
  static __device__ dim3 dim_threads() { return blockDim; }
  // As in the toolkit, all is left to the wait.
  __device__ arrival_token barrier_arrive() const { return {}; }
  __device__ void barrier_wait(arrival_token&&) const { sync(); }
  // Synchronises, and gives how many threads passed true.
  static __device__ unsigned __count(bool holds) { return __gpubmc_barrier_vote_all(0, __GPUBMC_AS_A_RULE, holds); }
};

class grid_group : public thread_group {
 public:
  using arrival_token = unsigned;

  __device__ grid_group()
      : thread_group(__kind::grid, 0, num_blocks() * __gpubmc_block_threads(),
                     block_rank() * __gpubmc_block_threads() + __gpubmc_rank_in_block()) {}
  static __device__ void sync() { __gpubmc_grid_barrier(); }
  static __device__ unsigned long long block_rank() { return __gpubmc_block_number(); }
  static __device__ unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static __device__ dim3 block_index() { return blockIdx; }
  static __device__ dim3 group_dim() { return gridDim; }
  static __device__ dim3 dim_blocks() { return gridDim; }
  static __device__ dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __device__ dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  __device__ arrival_token barrier_arrive() const { return __gpubmc_grid_arrive(); }
  __device__ void barrier_wait(arrival_token&& token) const { __gpubmc_grid_wait(token); }
#ifndef __HIP__
  static __device__ dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static __device__ dim3 cluster_index() { return __clusterIdx(); }
  static __device__ unsigned long long num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
  static __device__ unsigned long long cluster_rank() {
    const dim3 size = dim_clusters(), own = cluster_index();
    return (1ull * own.z * size.y + own.y) * size.x + own.x;
  }
#endif
};

#ifndef __HIP__
#if __CUDA_ARCH__ >= 900 || !defined(__CUDA_ARCH__)
#define _CG_HAS_CLUSTER_GROUP
#endif

class cluster_group : public thread_group {
 public:
  struct arrival_token {};

  __device__ cluster_group() : thread_group(__kind::cluster, 0, size(), thread_rank()) { __gpubmc_this_cluster(); }
  static __device__ void sync() { barrier_wait(barrier_arrive()); }
  static __device__ arrival_token barrier_arrive() { return __cluster_barrier_arrive(), arrival_token(); }
  static __device__ void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }
  template <class T>
  static __device__ T* map_shared_rank(T* pointer, int rank) {
    return static_cast<T*>(__cluster_map_shared_rank(pointer, rank));
  }
  static __device__ unsigned query_shared_rank(const void* pointer) { return __cluster_query_shared_rank(pointer); }
  static __device__ unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static __device__ unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static __device__ dim3 dim_blocks() { return __clusterDim(); }
  static __device__ dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static __device__ unsigned size() { return num_blocks() * __gpubmc_block_threads(); }
  static __device__ unsigned num_threads() { return size(); }
  static __device__ unsigned thread_rank() {
    return block_rank() * __gpubmc_block_threads() + __gpubmc_rank_in_block();
  }
  static __device__ dim3 dim_threads() {
    const dim3 blocks = dim_blocks();
    return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
  }
  static __device__ dim3 thread_index() {
    const dim3 own = block_index();
    return {own.x * blockDim.x + threadIdx.x, own.y * blockDim.y + threadIdx.y, own.z * blockDim.z + threadIdx.z};
  }
};

__device__ inline cluster_group this_cluster() { return {}; }
#endif

// What tiles and coalesced groups share. Self has the shuffles and `__by_rank(lanes)`.
template <class Self>
class __collectives : public thread_group {
  __device__ const Self& self() const { return static_cast<const Self&>(*this); }

 public:
  __GPUBMC_GROUP_SCOPE(block)

  __device__ explicit __collectives(const thread_group& group) : thread_group(group) {}
  __device__ unsigned thread_rank() const { return __rank; }
  __device__ unsigned meta_group_size() const { return __siblings; }
  __device__ unsigned meta_group_rank() const { return __place; }

  __device__ __gpubmc_lanes ballot(int predicate) const { return self().__by_rank(__ballot_sync(__mask, predicate)); }
  // In CUDA, a lane of the group that has exited or does not exist votes against.
  __device__ int all(int predicate) const {
    return __is == __kind::lanes && !__is_hip ? __ballot_sync(__mask, predicate) == __mask : !any(!predicate);
  }
  __device__ int any(int predicate) const {
    if (__is == __kind::lanes) return __ballot_sync(__mask, predicate) != 0;
    const int in_warp = __any_sync(-1, predicate);
    return __any_sync(-1, self().shfl(in_warp, __gpubmc_lane() * warpSize % self().size()));
  }
  template <class T>
  __device__ __gpubmc_lanes match_any(T value) const {
    return self().__by_rank(__match_any_sync(__mask, value));
  }
  template <class T>
  __device__ __gpubmc_lanes match_all(T value, int& all_match) const {
    return self().__by_rank(__match_all_sync(__mask, value, &all_match));
  }
};

class coalesced_group : public __collectives<coalesced_group> {
 public:
  __device__ explicit coalesced_group(const thread_group& group) : __collectives(group) {}
  __device__ explicit coalesced_group(unsigned long mask, unsigned siblings = 1, unsigned place = 0)
      : __collectives({__kind::lanes, mask, (unsigned)__builtin_popcountl(mask),
                       (unsigned)__builtin_popcountl(mask & ((1ul << __gpubmc_lane()) - 1)), siblings, place}) {}
  __device__ unsigned size() const { return __size; }
  __device__ unsigned num_threads() const { return __size; }
  __device__ void sync() const { __gpubmc_warp_barrier(__mask, __GPUBMC_ALL_SPACES); }

  // In CUDA, a rank that the group does not have names the warp's last lane.
  template <class T>
  __device__ T shfl(T value, unsigned rank) const {
    if (__is_hip || size() == warpSize) rank %= size();
    return __shfl_sync(__mask, value, __builtin_ctzg(__lanes_of(rank, 1), warpSize - 1));
  }
  template <class T>
  __device__ T shfl_up(T value, unsigned delta) const {
    return size() == warpSize ? __shfl_up_sync(__mask, value, delta) : __from_or_own(value, thread_rank() - delta);
  }
  template <class T>
  __device__ T shfl_down(T value, unsigned delta) const {
    return size() == warpSize ? __shfl_down_sync(__mask, value, delta) : __from_or_own(value, thread_rank() + delta);
  }
  template <class T>
  __device__ T shfl_xor(T value, unsigned bits) const {
    return size() == warpSize ? __shfl_xor_sync(__mask, value, bits) : __from_or_own(value, thread_rank() ^ bits);
  }

  template <class T>
  __device__ T __from_or_own(T value, unsigned rank) const {
    return shfl(value, rank < size() ? rank : thread_rank());
  }
  __device__ unsigned long __by_rank(unsigned long lanes) const {
    unsigned long ranks = 0;
    for (unsigned lane = 0, rank = 0; lane < warpSize; rank += __mask >> lane++ & 1)
      ranks |= ((lanes & __mask) >> lane & 1) << rank;
    return ranks;
  }
};

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public __collectives<thread_block_tile<Size, void>> {
  static_assert(Size != 0 && (Size & (Size - 1)) == 0 && Size <= 1024, "a tile's size is a power of two up to 1024");
  using __kind = thread_group::__kind;

 public:
  __device__ explicit thread_block_tile(unsigned siblings, unsigned place)
      : __collectives<thread_block_tile>(
            {Size > warpSize ? __kind::warps : __kind::lanes, __lanes(), Size, thread_rank(), siblings, place}) {}
  static __GPUBMC_INLINE constexpr unsigned size() { return Size; }
  static __GPUBMC_INLINE constexpr unsigned num_threads() { return Size; }
  static __device__ unsigned thread_rank() { return __gpubmc_rank_in_block() % Size; }
  template <unsigned Own = Size, char (*)[Own <= warpSize ? 1 : -1] = nullptr>
  static __device__ void sync() {
    __syncwarp(__lanes());
  }
  template <unsigned Own = Size, int (*)[Own <= warpSize ? -1 : 1] = nullptr>
  __device__ void sync() const {
    this->__sync_warps();
  }

  template <class T>
  __device__ T shfl(T value, unsigned rank) const {
    if constexpr (Size <= warpSize) {
      return __shfl_sync(__lanes(), value, rank, Size);
    } else {
      return __across_warps(value, rank);
    }
  }
#define __GPUBMC_TILE_SHUFFLE(name, source)                                     \
  template <class T>                                                            \
  __device__ T name(T value, unsigned operand) const {                          \
    if constexpr (Size <= warpSize) {                                           \
      return __##name##_sync(__lanes(), value, operand, Size);                  \
    } else {                                                                    \
      return __across_warps(value, (source) < Size ? (source) : thread_rank()); \
    }                                                                           \
  }
  __GPUBMC_TILE_SHUFFLE(shfl_up, thread_rank() - operand)
  __GPUBMC_TILE_SHUFFLE(shfl_down, thread_rank() + operand)
  __GPUBMC_TILE_SHUFFLE(shfl_xor, thread_rank() ^ operand)

  static __device__ unsigned __first_lane() { return __gpubmc_lane() - thread_rank(); }
  static __device__ unsigned long __lanes() { return Size > warpSize ? 0 : ~0ul >> (64 - Size) % 64 << __first_lane(); }
  static __device__ unsigned long __by_rank(unsigned long lanes) {
    static_assert(Size <= warpSize, "a tile of several warps has no masks");
    return lanes >> __first_lane();
  }
  // The value travels through shared memory, and so, as on a GPU, between two barriers.
  template <class T>
  __device__ T __across_warps(T value, unsigned rank) const {
    if (rank >= Size) __gpubmc_misuse_collective("a shuffle names a rank that its tile of several warps does not have");
    if (this->__served_threads != 0 && __gpubmc_rank_in_block() >= this->__served_threads)
      __gpubmc_misuse("the block has more threads than its `block_tile_memory` is for");
    __shared__ __align__(alignof(T)) char __gpubmc_tile_exchange[1024 * sizeof(T)];
    T* values = reinterpret_cast<T*>(__gpubmc_tile_exchange) + (__gpubmc_rank_in_block() - thread_rank());
    values[thread_rank()] = value;
    this->__sync_warps();
    value = values[rank];
    this->__sync_warps();
    return value;
  }
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned Size>
__device__ thread_block this_thread_block(block_tile_memory<Size>&) {
  thread_block block;
  if (!__GPUBMC_HAS_TILE_MEMORY) block.__served_threads = Size;
  if (!__tiling_sets_up_memory) block.sync();
  return block;
}
__device__ inline grid_group this_grid() { return {}; }
__GPUBMC_LAZY coalesced_group coalesced_threads() { return coalesced_group(__gpubmc_active_lanes()); }
__GPUBMC_LAZY thread_block_tile<1> this_thread() { return thread_block_tile<1>(1, 0); }

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  static_assert(!__is_same(Parent, coalesced_group) && !__is_same(Parent, grid_group),
                "a tile of fixed size divides a block or a tile");
  thread_block_tile<Size, Parent> tile((parent.size() + Size - 1) / Size, parent.thread_rank() / Size);
  tile.__served_threads = parent.__served_threads;
  if constexpr (Size > warpSize && __tiling_sets_up_memory) parent.sync();
  return tile;
}
__device__ inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return parent.__tile(size);
}
__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  return coalesced_group(parent.__tile(__is_hip ? min(size, warpSize) : size));
}

template <class Group>
__device__ coalesced_group binary_partition(const Group& parent, bool predicate) {
  const unsigned long agreeing = __ballot_sync(parent.__mask, predicate);
  if (agreeing == 0 || agreeing == parent.__mask) return coalesced_group(parent.__mask);
  return coalesced_group(predicate ? agreeing : parent.__mask & ~agreeing, 2, predicate);
}
// The parts are numbered by their first lanes.
template <unsigned Size, class Parent>
__device__ coalesced_group binary_partition(const thread_block_tile<Size, Parent>& parent, bool predicate) {
  return binary_partition<thread_group>(parent, predicate);
}

template <class Group, class Label>
__device__ coalesced_group labeled_partition(const Group& parent, Label label) {
  if constexpr (__is_same(Label, bool)) return binary_partition(parent, label);
  const unsigned long lanes = __match_any_sync(parent.__mask, label);
  const unsigned long firsts = __ballot_sync(parent.__mask, __gpubmc_lane() == __builtin_ctzl(lanes));
  return coalesced_group(lanes, __builtin_popcountl(firsts), __builtin_popcountl(firsts & ((lanes & -lanes) - 1)));
}

template <class Group>
__device__ void sync(const Group& group) {
  group.sync();
}
template <class Group>
__device__ void synchronize(const Group& group) {
  group.sync();
}
template <class Group>
__device__ unsigned long long thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
__device__ unsigned long long group_size(const Group& group) {
  return group.size();
}

// From sm_90 the lanes of a group within a warp meet to elect one.
template <class Group>
__device__ bool __is_chosen(const Group& group) {
#if !defined(__HIP__) && __CUDA_ARCH__ >= 900
  if constexpr (!__is_same(Group, thread_block) && !__is_same(Group, grid_group) && !__is_same(Group, thread_group)) {
    if (group.__is == thread_group::__kind::lanes) {
      __gpubmc_assumes("`invoke_one` elects the first thread of its group; a GPU may elect any");
      return __gpubmc_lane() == __builtin_ctz(__ballot_sync(group.__mask, true));
    }
  }
#endif
  return group.thread_rank() == 0;
}

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (__is_chosen(group)) function(static_cast<Arguments&&>(arguments)...);
}
template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments)
    -> decltype(function(static_cast<Arguments&&>(arguments)...)) {
  decltype(function(static_cast<Arguments&&>(arguments)...)) result{};
  if (__is_chosen(group)) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

namespace experimental {
using cooperative_groups::block_tile_memory, cooperative_groups::this_thread_block, cooperative_groups::tiled_partition;
}

}  // namespace cooperative_groups

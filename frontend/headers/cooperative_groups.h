// Cooperative groups. Every group is a thread_group, which says which threads it has; the classes derived from it add
// what their kind allows. Clusters and groups of several grids are not declared.
#pragma once
#pragma clang system_header

extern "C" {
__device__ unsigned __gpubmc_rank_in_block();
__device__ unsigned __gpubmc_block_threads();
__device__ unsigned __gpubmc_block_number();
__device__ void __gpubmc_grid_barrier();
__device__ void __gpubmc_tile_barrier(unsigned size);
__device__ __attribute__((noreturn)) void __gpubmc_fail(const char* message);
}

namespace cooperative_groups {

class thread_group {
 public:
  enum class __kind { lanes, warps, block, grid };

  // A group of lanes is named by `mask`; one of warps is a tile of `size` consecutive threads.
  __device__ thread_group(__kind kind, unsigned long mask, unsigned long long size, unsigned long long rank,
                          unsigned siblings = 1, unsigned place = 0)
      : __is(kind), __mask(mask), __size(size), __rank(rank), __siblings(siblings), __place(place) {}

  __device__ unsigned long long size() const { return __size; }
  __device__ unsigned long long num_threads() const { return __size; }
  __device__ unsigned long long thread_rank() const { return __rank; }
  __device__ bool is_valid() const { return true; }
  __device__ void sync() const {
    if (__is == __kind::lanes)
      __gpubmc_warp_barrier(__mask, __GPUBMC_ALL_SPACES);
    else if (__is == __kind::warps)
      __gpubmc_tile_barrier(__size);
    else if (__is == __kind::block)
      __syncthreads();
    else
      __gpubmc_grid_barrier();
  }

  // The lanes of the `count` members from rank `first` on, in a group of lanes.
  __device__ unsigned long __lanes_of(unsigned first, unsigned count) const {
    unsigned long lanes = 0;
    for (unsigned lane = 0, rank = 0; lane < warpSize; rank += __mask >> lane++ & 1)
      lanes |= (__mask >> lane & (rank - first < count)) << lane;
    return lanes;
  }

  __device__ thread_group __tile(unsigned size) const {
    if (size == 0 || (size & (size - 1)) != 0) __gpubmc_fail("a tile's size is not a power of two");
    const unsigned rank = __rank % size, place = __rank / size, siblings = (__size + size - 1) / size;
    if (size > warpSize) return {__kind::warps, 0, size, rank, siblings, place};
    const unsigned long lanes =
        __is == __kind::lanes ? __lanes_of(place * size, size) : ~0ul >> (64 - size) << (__gpubmc_lane() - rank);
    return {__kind::lanes, lanes, (unsigned)__builtin_popcountl(lanes), rank, siblings, place};
  }

  __kind __is;
  unsigned long __mask;
  unsigned long long __size, __rank;
  unsigned __siblings, __place;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  __device__ thread_block() : thread_group(__kind::block, 0, size(), thread_rank()) {}
  static __device__ void sync() { __syncthreads(); }
  static __device__ unsigned size() { return __gpubmc_block_threads(); }
  static __device__ unsigned num_threads() { return __gpubmc_block_threads(); }
  static __device__ unsigned thread_rank() { return __gpubmc_rank_in_block(); }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 group_dim() { return blockDim; }
  static __device__ dim3 dim_threads() { return blockDim; }
  __device__ arrival_token barrier_arrive() const;
  __device__ void barrier_wait(arrival_token&&) const;
};

class grid_group : public thread_group {
 public:
  struct arrival_token {};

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
  __device__ arrival_token barrier_arrive() const;
  __device__ void barrier_wait(arrival_token&&) const;
};

// What tiles and coalesced groups share. Self has `__from(value, rank)`, a member's value, and `__by_rank(lanes)`.
template <class Self>
class __collectives : public thread_group {
  __device__ const Self& self() const { return static_cast<const Self&>(*this); }
  template <class T>
  __device__ T from_or_own(T value, unsigned rank) const {
    return self().__from(value, rank < self().size() ? rank : thread_rank());
  }

 public:
  __device__ explicit __collectives(const thread_group& group) : thread_group(group) {}
  __device__ unsigned thread_rank() const { return __rank; }
  __device__ unsigned meta_group_size() const { return __siblings; }
  __device__ unsigned meta_group_rank() const { return __place; }

  template <class T>
  __device__ T shfl(T value, unsigned rank) const {
    return self().__from(value, rank % self().size());
  }
  template <class T>
  __device__ T shfl_up(T value, unsigned delta) const {
    return from_or_own(value, thread_rank() - delta);
  }
  template <class T>
  __device__ T shfl_down(T value, unsigned delta) const {
    return from_or_own(value, thread_rank() + delta);
  }
  template <class T>
  __device__ T shfl_xor(T value, unsigned bits) const {
    return from_or_own(value, thread_rank() ^ bits);
  }
  __device__ __gpubmc_lanes ballot(int predicate) const {
    return self().__by_rank(__gpubmc_warp_ballot(__mask, predicate));
  }
  __device__ int all(int predicate) const { return !any(!predicate); }
  __device__ int any(int predicate) const {
    if (__is == __kind::lanes) return __gpubmc_warp_ballot(__mask, predicate) != 0;
    const int in_warp = __gpubmc_warp_ballot(~0ul, predicate) != 0;
    int found = 0;
    for (unsigned rank = 0; rank < self().size(); rank += warpSize) found |= self().__from(in_warp, rank);
    return found;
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

  template <class T>
  __device__ T __from(T value, unsigned rank) const {
    return __gpubmc_from_lane(__mask, value, __builtin_ctzl(__lanes_of(rank, 1)));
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
  static __device__ void sync() {
    Size > warpSize ? __gpubmc_tile_barrier(Size) : __gpubmc_warp_barrier(__lanes(), __GPUBMC_ALL_SPACES);
  }

  static __device__ unsigned __first_lane() { return __gpubmc_lane() - thread_rank(); }
  static __device__ unsigned long __lanes() { return Size > warpSize ? 0 : ~0ul >> (64 - Size) % 64 << __first_lane(); }
  static __device__ unsigned long __by_rank(unsigned long lanes) {
    static_assert(Size <= warpSize, "a tile of several warps has no masks");
    return lanes >> __first_lane();
  }
  // Between warps a value travels through shared memory, and so, as on a GPU, between two barriers.
  template <class T>
  static __device__ T __from(T value, unsigned rank) {
    if constexpr (Size <= warpSize) {
      return __gpubmc_from_lane(__lanes(), value, __first_lane() + rank);
    } else {
      __shared__ __align__(alignof(T)) char tile_exchange[1024 * sizeof(T)];
      T* values = reinterpret_cast<T*>(tile_exchange) + (__gpubmc_rank_in_block() - thread_rank());
      values[thread_rank()] = value;
      sync();
      value = values[rank];
      sync();
      return value;
    }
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
  return {};
}
__device__ inline grid_group this_grid() { return {}; }
__GPUBMC_LAZY coalesced_group coalesced_threads() { return coalesced_group(__gpubmc_active_lanes()); }
__GPUBMC_LAZY thread_block_tile<1> this_thread() { return thread_block_tile<1>(1, 0); }

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  static_assert(!__is_same(Parent, coalesced_group) && !__is_same(Parent, grid_group),
                "a tile of fixed size divides a block or a tile");
  return thread_block_tile<Size, Parent>((parent.size() + Size - 1) / Size, parent.thread_rank() / Size);
}
__device__ inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return parent.__tile(size);
}
__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  return coalesced_group(parent.__tile(min(size, warpSize)));
}

template <class Group>
__device__ coalesced_group binary_partition(const Group& parent, bool predicate) {
  return coalesced_group(__gpubmc_match_any(parent.__mask, predicate), 2, predicate);
}
// The parts are numbered by their first lanes.
template <class Group, class Label>
__device__ coalesced_group labeled_partition(const Group& parent, Label label) {
  const unsigned long lanes = __match_any_sync(parent.__mask, label);
  const unsigned long firsts = __gpubmc_warp_ballot(parent.__mask, __gpubmc_lane() == __builtin_ctzl(lanes));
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

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}
template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments)
    -> decltype(function(static_cast<Arguments&&>(arguments)...)) {
  decltype(function(static_cast<Arguments&&>(arguments)...)) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

namespace experimental {
using cooperative_groups::block_tile_memory, cooperative_groups::this_thread_block, cooperative_groups::tiled_partition;
}

}  // namespace cooperative_groups

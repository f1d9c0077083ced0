// CUDA's and HIP's warp primitives.
#pragma once
#pragma clang system_header

#if __GPUBMC_WARP_SIZE > 32 || defined(__HIP__)
typedef unsigned long long __gpubmc_lanes;
#else
typedef unsigned __gpubmc_lanes;
#endif

extern "C" {
__device__ void __gpubmc_warp_barrier(unsigned long mask, int spaces);
__device__ unsigned long __gpubmc_warp_ballot(unsigned long mask, bool predicate, unsigned form = __GPUBMC_FORM_BALLOT,
                                              int meeting = __GPUBMC_AS_A_RULE);
__device__ unsigned __gpubmc_lane();
__device__ unsigned __gpubmc_shuffled_lane(int mode, int operand, int width);
__device__ unsigned long __gpubmc_match_any(unsigned long mask, unsigned long value);
__device__ unsigned long __gpubmc_match_all(unsigned long mask, unsigned long value);
__device__ unsigned __gpubmc_warp_reduce(unsigned long mask, unsigned value, int update);
__device__ unsigned long __gpubmc_whole_warp();
__device__ unsigned long __gpubmc_active_lanes();
__device__ void __gpubmc_barrier_sync(unsigned number, int meeting, unsigned count);
__device__ void __gpubmc_barrier_sync_all(unsigned number, int meeting);
}
template <class T>
__device__ T __gpubmc_warp_shuffle(unsigned long mask, T value, unsigned lane, unsigned form = __GPUBMC_SHUFFLE_INDEX,
                                   int meeting = __GPUBMC_AS_A_RULE);

template <class T>
__device__ T __gpubmc_unknown();

// The bytes of a value from `At` on, at most 8.
template <size_t At = 0, class T>
__device__ unsigned long __gpubmc_word_of(const T& value) {
  unsigned long word = 0;
  __builtin_memcpy(&word, (const char*)__builtin_addressof(value) + At, sizeof(T) - At < 8 ? sizeof(T) - At : 8);
  return word;
}

template <size_t At = 0, class T>
__device__ T __gpubmc_from_lane(unsigned long mask, T value, unsigned lane, unsigned mode = __GPUBMC_SHUFFLE_INDEX) {
  // The instruction moves one word, so lanes with values of more words than others do not meet them.
  const unsigned form = mode + (sizeof(T) - 1) / 4 * (__GPUBMC_SHUFFLE_XOR + 1);
  if constexpr (__is_arithmetic(T) && sizeof(T) <= 8) {
    return __gpubmc_warp_shuffle(mask, value, lane, form);
  } else if constexpr (At < sizeof(T)) {
    const unsigned long word = __gpubmc_warp_shuffle(mask, __gpubmc_word_of<At>(value), lane, form);
    __builtin_memcpy((char*)__builtin_addressof(value) + At, &word, sizeof(T) - At < 8 ? sizeof(T) - At : 8);
    return __gpubmc_from_lane<At + 8>(mask, value, lane, mode);
  } else {
    return value;
  }
}

#define __GPUBMC_SHUFFLE(name, mode)                                                            \
  template <class T>                                                                            \
  __device__ T name##_sync(__gpubmc_lanes mask, T value, int operand, int width = warpSize) {   \
    return __gpubmc_from_lane(mask, value, __gpubmc_shuffled_lane(mode, operand, width), mode); \
  }                                                                                             \
  template <class T>                                                                            \
  __device__ T name(T value, int operand, int width = warpSize) {                               \
    return name##_sync(__gpubmc_whole_warp(), value, operand, width);                           \
  }
__GPUBMC_SHUFFLE(__shfl, __GPUBMC_SHUFFLE_INDEX)
__GPUBMC_SHUFFLE(__shfl_up, __GPUBMC_SHUFFLE_UP)
__GPUBMC_SHUFFLE(__shfl_down, __GPUBMC_SHUFFLE_DOWN)
__GPUBMC_SHUFFLE(__shfl_xor, __GPUBMC_SHUFFLE_XOR)

__GPUBMC_LAZY void __syncwarp(__gpubmc_lanes mask = -1) { __gpubmc_warp_barrier(mask, __GPUBMC_ALL_SPACES); }
__GPUBMC_LAZY __gpubmc_lanes __activemask() { return __gpubmc_active_lanes(); }
__GPUBMC_LAZY __gpubmc_lanes __ballot_sync(__gpubmc_lanes mask, int predicate) {
  return __gpubmc_warp_ballot(mask, predicate);
}
__GPUBMC_LAZY int __any_sync(__gpubmc_lanes mask, int predicate) {
  return __gpubmc_warp_ballot(mask, predicate, __GPUBMC_FORM_ANY) != 0;
}
__GPUBMC_LAZY int __all_sync(__gpubmc_lanes mask, int predicate) {
  return __gpubmc_warp_ballot(mask, !predicate, __GPUBMC_FORM_ALL) == 0;
}
__GPUBMC_LAZY int __uni_sync(__gpubmc_lanes mask, int predicate) {
  return (__gpubmc_warp_ballot(mask, predicate, __GPUBMC_FORM_UNIFORM) == 0) |
         (__gpubmc_warp_ballot(mask, !predicate, __GPUBMC_FORM_UNIFORM) == 0);
}
__GPUBMC_LAZY __gpubmc_lanes __ballot(int predicate) { return __gpubmc_warp_ballot(__gpubmc_whole_warp(), predicate); }
__GPUBMC_LAZY int __any(int predicate) { return __gpubmc_warp_ballot(__gpubmc_whole_warp(), predicate) != 0; }
__GPUBMC_LAZY int __all(int predicate) { return __gpubmc_warp_ballot(__gpubmc_whole_warp(), !predicate) == 0; }
__GPUBMC_LAZY void __barrier_sync(unsigned number) { __gpubmc_barrier_sync_all(number, __GPUBMC_AS_A_RULE); }
__GPUBMC_LAZY void __barrier_sync_count(unsigned number, unsigned count) {
  __gpubmc_barrier_sync(number, __GPUBMC_AS_A_RULE, count);
}

// Values match by their bits.
template <class T>
__device__ __gpubmc_lanes __match_any_sync(__gpubmc_lanes mask, T value) {
  static_assert(sizeof(T) <= 8, "lanes match values of at most 8 bytes");
  return __gpubmc_match_any(mask, __gpubmc_word_of(value));
}
template <class T>
__device__ __gpubmc_lanes __match_all_sync(__gpubmc_lanes mask, T value, int* all_match) {
  static_assert(sizeof(T) <= 8, "lanes match values of at most 8 bytes");
  const __gpubmc_lanes matching = __gpubmc_match_all(mask, __gpubmc_word_of(value));
  *all_match = matching != 0;
  return matching;
}

#define __GPUBMC_WARP_REDUCTION(name, T, update)                         \
  __GPUBMC_LAZY T __reduce_##name##_sync(__gpubmc_lanes mask, T value) { \
    return __gpubmc_warp_reduce(mask, value, __GPUBMC_##update);         \
  }
__GPUBMC_WARP_REDUCTION(add, int, ADD)
__GPUBMC_WARP_REDUCTION(min, int, MIN)
__GPUBMC_WARP_REDUCTION(max, int, MAX)
__GPUBMC_WARP_REDUCTION(add, unsigned, ADD)
__GPUBMC_WARP_REDUCTION(min, unsigned, UNSIGNED_MIN)
__GPUBMC_WARP_REDUCTION(max, unsigned, UNSIGNED_MAX)
__GPUBMC_WARP_REDUCTION(and, unsigned, AND)
__GPUBMC_WARP_REDUCTION(or, unsigned, OR)
__GPUBMC_WARP_REDUCTION(xor, unsigned, XOR)

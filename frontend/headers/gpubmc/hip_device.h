// What device code has in HIP beyond CUDA: scoped atomics, and the AMD builtins for fences, barriers and lanes.
#pragma once
#pragma clang system_header

#undef __HIP_MEMORY_SCOPE_SINGLETHREAD
#undef __HIP_MEMORY_SCOPE_WAVEFRONT
#undef __HIP_MEMORY_SCOPE_WORKGROUP
#undef __HIP_MEMORY_SCOPE_AGENT
#undef __HIP_MEMORY_SCOPE_SYSTEM
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5

extern "C" __device__ void __gpubmc_block_barrier(int spaces);
extern "C" __device__ int __gpubmc_fenced_spaces(int scope);

namespace __gpubmc_hip {

template <class T>
struct plain {
  using type = __remove_cv(T);
};
template <class T>
using value = typename plain<T>::type;

__GPUBMC_INLINE constexpr int scope_of(int scope) {
  switch (scope) {
    case __HIP_MEMORY_SCOPE_SINGLETHREAD: return __GPUBMC_THREAD;
    case __HIP_MEMORY_SCOPE_WAVEFRONT: return __GPUBMC_WARP;
    case __HIP_MEMORY_SCOPE_WORKGROUP: return __GPUBMC_BLOCK;
    case __HIP_MEMORY_SCOPE_AGENT: return __GPUBMC_DEVICE;
    case __HIP_MEMORY_SCOPE_SYSTEM: return __GPUBMC_SYSTEM;
    default: return __GPUBMC_SCOPES;
  }
}

__GPUBMC_INLINE constexpr bool same(const char* a, const char* b) {
  return *a == *b && (*a == 0 || same(a + 1, b + 1));
}

// A name that does not exist gives a scope that does not exist, which is refused if it is reached.
__GPUBMC_INLINE constexpr int scope_named(const char* name, const char* = nullptr, const char* = nullptr) {
  return same(name, "") || same(name, "one-as")                            ? __GPUBMC_SYSTEM
         : same(name, "agent") || same(name, "agent-one-as")               ? __GPUBMC_DEVICE
         : same(name, "workgroup") || same(name, "workgroup-one-as")       ? __GPUBMC_BLOCK
         : same(name, "wavefront") || same(name, "wavefront-one-as")       ? __GPUBMC_WARP
         : same(name, "singlethread") || same(name, "singlethread-one-as") ? __GPUBMC_THREAD
                                                                           : __GPUBMC_SCOPES;
}

__GPUBMC_INLINE constexpr int space_named(const char* name) {
  return same(name, "local")    ? __GPUBMC_LOCAL_SPACE
         : same(name, "global") ? __GPUBMC_GLOBAL_SPACE
                                : __GPUBMC_ALL_SPACES + 1;
}
__GPUBMC_INLINE constexpr int spaces_named(const char*, const char* first = nullptr, const char* second = nullptr) {
  return first == nullptr ? __GPUBMC_ALL_SPACES : space_named(first) | (second == nullptr ? 0 : space_named(second));
}

// The scopes that end in "one-as" order each address space by itself.
__GPUBMC_INLINE constexpr bool keeps_spaces_apart(const char* name, const char* = nullptr, const char* = nullptr) {
  return *name != 0 && (same(name, "one-as") || keeps_spaces_apart(name + 1));
}

template <int Scope, int Spaces, bool IsApart>
__GPUBMC_INLINE void fence(int order) {
  if constexpr (IsApart && Spaces == __GPUBMC_ALL_SPACES) {
    __gpubmc_fence(order, Scope, __GPUBMC_LOCAL_SPACE);
    __gpubmc_fence(order, Scope, __GPUBMC_GLOBAL_SPACE);
  } else {
    __gpubmc_fence(order, Scope, Spaces);
  }
}

template <int Number>
constexpr int constant = Number;

}  // namespace __gpubmc_hip

#define __GPUBMC_HIP_UPDATE(name, update)                                                                           \
  template <class T>                                                                                                \
  __GPUBMC_INLINE __gpubmc_hip::value<T> __gpubmc_hip_##name(T* address, __gpubmc_hip::value<T> operand, int order, \
                                                             int scope) {                                           \
    return __gpubmc_update(address, operand, update, order, __gpubmc_hip::scope_of(scope));                         \
  }
__GPUBMC_HIP_UPDATE(exchange, __GPUBMC_EXCHANGE)
__GPUBMC_HIP_UPDATE(fetch_add, __GPUBMC_ADD)
__GPUBMC_HIP_UPDATE(fetch_sub, __GPUBMC_SUB)
__GPUBMC_HIP_UPDATE(fetch_and, __GPUBMC_AND)
__GPUBMC_HIP_UPDATE(fetch_or, __GPUBMC_OR)
__GPUBMC_HIP_UPDATE(fetch_xor, __GPUBMC_XOR)
__GPUBMC_HIP_UPDATE(fetch_min, __is_signed(T) ? __GPUBMC_MIN : __GPUBMC_UNSIGNED_MIN)
__GPUBMC_HIP_UPDATE(fetch_max, __is_signed(T) ? __GPUBMC_MAX : __GPUBMC_UNSIGNED_MAX)

template <class T>
__GPUBMC_INLINE __gpubmc_hip::value<T> __gpubmc_hip_load(T* address, int order, int scope) {
  return __gpubmc_load<__gpubmc_hip::value<T>>(address, order, __gpubmc_hip::scope_of(scope));
}
template <class T>
__GPUBMC_INLINE void __gpubmc_hip_store(T* address, __gpubmc_hip::value<T> value, int order, int scope) {
  __gpubmc_store(address, value, order, __gpubmc_hip::scope_of(scope));
}
template <bool Weak, class T>
__GPUBMC_INLINE bool __gpubmc_hip_compare_exchange(T* address, __gpubmc_hip::value<T>* expected,
                                                   __gpubmc_hip::value<T> desired, int order, int failure_order,
                                                   int scope) {
  return __gpubmc_compare_exchange(address, expected, desired, Weak, order, failure_order,
                                   __gpubmc_hip::scope_of(scope));
}

// Clang's own builtins of these names lose their scope on this target.
#define __hip_atomic_load __gpubmc_hip_load
#define __hip_atomic_store __gpubmc_hip_store
#define __hip_atomic_exchange __gpubmc_hip_exchange
#define __hip_atomic_fetch_add __gpubmc_hip_fetch_add
#define __hip_atomic_fetch_sub __gpubmc_hip_fetch_sub
#define __hip_atomic_fetch_and __gpubmc_hip_fetch_and
#define __hip_atomic_fetch_or __gpubmc_hip_fetch_or
#define __hip_atomic_fetch_xor __gpubmc_hip_fetch_xor
#define __hip_atomic_fetch_min __gpubmc_hip_fetch_min
#define __hip_atomic_fetch_max __gpubmc_hip_fetch_max
#define __hip_atomic_compare_exchange_strong __gpubmc_hip_compare_exchange<false>
#define __hip_atomic_compare_exchange_weak __gpubmc_hip_compare_exchange<true>

// Clang numbers the scopes of these the other way round.
#define __GPUBMC_SCOPED(name, address, value, order, scope) \
  __gpubmc_hip_##name(address, value, order, __HIP_MEMORY_SCOPE_SYSTEM - (scope))
#define __scoped_atomic_load_n(address, order, scope) \
  __gpubmc_hip_load(address, order, __HIP_MEMORY_SCOPE_SYSTEM - (scope))
#define __scoped_atomic_store_n(...) __GPUBMC_SCOPED(store, __VA_ARGS__)
#define __scoped_atomic_exchange_n(...) __GPUBMC_SCOPED(exchange, __VA_ARGS__)
#define __scoped_atomic_fetch_add(...) __GPUBMC_SCOPED(fetch_add, __VA_ARGS__)
#define __scoped_atomic_fetch_sub(...) __GPUBMC_SCOPED(fetch_sub, __VA_ARGS__)
#define __scoped_atomic_fetch_and(...) __GPUBMC_SCOPED(fetch_and, __VA_ARGS__)
#define __scoped_atomic_fetch_or(...) __GPUBMC_SCOPED(fetch_or, __VA_ARGS__)
#define __scoped_atomic_fetch_xor(...) __GPUBMC_SCOPED(fetch_xor, __VA_ARGS__)
#define __scoped_atomic_fetch_min(...) __GPUBMC_SCOPED(fetch_min, __VA_ARGS__)
#define __scoped_atomic_fetch_max(...) __GPUBMC_SCOPED(fetch_max, __VA_ARGS__)
#define __scoped_atomic_compare_exchange_n(address, expected, desired, weak, order, failure_order, scope) \
  __gpubmc_hip_compare_exchange<bool(weak)>(address, expected, desired, order, failure_order,             \
                                            __HIP_MEMORY_SCOPE_SYSTEM - (scope))

#define __GPUBMC_HIP_SCOPE(...) __gpubmc_hip::constant<__gpubmc_hip::scope_named(__VA_ARGS__)>
#define __builtin_amdgcn_fence(order, ...)                                                             \
  __gpubmc_hip::fence<__gpubmc_hip::scope_named(__VA_ARGS__), __gpubmc_hip::spaces_named(__VA_ARGS__), \
                      __gpubmc_hip::keeps_spaces_apart(__VA_ARGS__)>(order)
#define __builtin_amdgcn_atomic_inc32(address, limit, order, scope) \
  __gpubmc_update(address, (unsigned)(limit), __GPUBMC_INC, order, __GPUBMC_HIP_SCOPE(scope))
#define __builtin_amdgcn_atomic_dec32(address, limit, order, scope) \
  __gpubmc_update(address, (unsigned)(limit), __GPUBMC_DEC, order, __GPUBMC_HIP_SCOPE(scope))
#define __builtin_amdgcn_atomic_inc64(address, limit, order, scope) \
  __gpubmc_update(address, (unsigned long)(limit), __GPUBMC_INC, order, __GPUBMC_HIP_SCOPE(scope))
#define __builtin_amdgcn_atomic_dec64(address, limit, order, scope) \
  __gpubmc_update(address, (unsigned long)(limit), __GPUBMC_DEC, order, __GPUBMC_HIP_SCOPE(scope))

// What these two barriers order depends on the fences and waits round them; see passes/bare_barriers.cpp.
extern "C" __device__ void __builtin_amdgcn_s_waitcnt(int counters);
__GPUBMC_LAZY void __builtin_amdgcn_s_barrier() { __gpubmc_block_barrier(__gpubmc_fenced_spaces(__GPUBMC_BLOCK)); }
__GPUBMC_LAZY void __builtin_amdgcn_wave_barrier() {
  __gpubmc_warp_barrier(~0ul, __gpubmc_fenced_spaces(__GPUBMC_WARP));
}

__GPUBMC_LAZY void __builtin_amdgcn_s_sleep(int) {}
__GPUBMC_LAZY void __builtin_amdgcn_sched_barrier(int) {}
__GPUBMC_LAZY void __builtin_amdgcn_sched_group_barrier(int, int, int) {}
__GPUBMC_LAZY void __builtin_amdgcn_iglp_opt(int) {}
__GPUBMC_LAZY void __builtin_amdgcn_s_nop(short) {}
__GPUBMC_LAZY void __builtin_amdgcn_s_setprio(short) {}
__GPUBMC_LAZY unsigned __builtin_amdgcn_wavefrontsize() { return warpSize; }
__GPUBMC_LAZY unsigned __lane_id() { return __gpubmc_lane(); }
__GPUBMC_LAZY unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__GPUBMC_LAZY unsigned long long __builtin_amdgcn_ballot_w64(bool predicate) { return __ballot(predicate); }
__GPUBMC_LAZY unsigned __builtin_amdgcn_ballot_w32(bool predicate) { return __ballot(predicate); }
__GPUBMC_LAZY unsigned long long __lanemask_eq() { return 1ull << __gpubmc_lane(); }
__GPUBMC_LAZY unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__GPUBMC_LAZY unsigned long long __lanemask_gt() { return -2 * __lanemask_eq() & ~0ull >> (64 - warpSize); }
__GPUBMC_LAZY unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base) {
  return base + __popc(mask & __lanemask_lt());
}
__GPUBMC_LAZY unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned base) {
  return base + __popc(mask & __lanemask_lt() >> 32);
}
__GPUBMC_LAZY int __builtin_amdgcn_readlane(int value, int lane) { return __shfl(value, lane); }
__GPUBMC_LAZY int __builtin_amdgcn_readfirstlane(int value) { return __shfl_sync(-1, value, __ffsll(__ballot(1)) - 1); }
__GPUBMC_LAZY int __builtin_amdgcn_ds_bpermute(int byte, int value) { return __shfl(value, byte / 4); }
template <class T>
__device__ unsigned long long __match_any(T value) {
  return __match_any_sync(__gpubmc_whole_warp(), value);
}
template <class T>
__device__ unsigned long long __match_all(T value, int* all_match) {
  return __match_all_sync(__gpubmc_whole_warp(), value, all_match);
}

#define __GPUBMC_HIP_AXIS(axis)                                                             \
  __GPUBMC_LAZY unsigned __builtin_amdgcn_workitem_id_##axis() { return threadIdx.axis; }   \
  __GPUBMC_LAZY unsigned __builtin_amdgcn_workgroup_id_##axis() { return blockIdx.axis; }   \
  __GPUBMC_LAZY unsigned __builtin_amdgcn_workgroup_size_##axis() { return blockDim.axis; } \
  __GPUBMC_LAZY unsigned __builtin_amdgcn_grid_size_##axis() { return gridDim.axis * blockDim.axis; }
__GPUBMC_HIP_AXIS(x)
__GPUBMC_HIP_AXIS(y)
__GPUBMC_HIP_AXIS(z)

__GPUBMC_LAZY long long wall_clock64() { return clock64(); }
__GPUBMC_LAZY void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }
template <class T>
__device__ T unsafeAtomicAdd(T* address, __gpubmc_hip::value<T> value) {
  return atomicAdd(address, value);
}
template <class T>
__device__ T safeAtomicAdd(T* address, __gpubmc_hip::value<T> value) {
  return atomicAdd(address, value);
}

// The overloads that CUDA lacks.
#define __GPUBMC_HIP_OVERLOAD(name, T, update)                                                    \
  __GPUBMC_LAZY T name(T* address, T value) {                                                     \
    return __gpubmc_update(address, value, __GPUBMC_##update, __ATOMIC_RELAXED, __GPUBMC_DEVICE); \
  }                                                                                               \
  __GPUBMC_LAZY T name##_system(T* address, T value) {                                            \
    return __gpubmc_update(address, value, __GPUBMC_##update, __ATOMIC_RELAXED, __GPUBMC_SYSTEM); \
  }
#define __GPUBMC_HIP_OVERLOADS(T, min, max)                                     \
  __GPUBMC_HIP_OVERLOAD(atomicAdd, T, ADD)                                      \
  __GPUBMC_HIP_OVERLOAD(atomicSub, T, SUB)                                      \
  __GPUBMC_HIP_OVERLOAD(atomicExch, T, EXCHANGE)                                \
  __GPUBMC_HIP_OVERLOAD(atomicMin, T, min)                                      \
  __GPUBMC_HIP_OVERLOAD(atomicMax, T, max)                                      \
  __GPUBMC_LAZY T atomicCAS(T* address, T compare, T value) {                   \
    return __gpubmc_compare_and_swap(address, compare, value, __GPUBMC_DEVICE); \
  }
__GPUBMC_HIP_OVERLOADS(float, MIN, MAX)
__GPUBMC_HIP_OVERLOADS(double, MIN, MAX)
__GPUBMC_HIP_OVERLOADS(unsigned long, UNSIGNED_MIN, UNSIGNED_MAX)
__GPUBMC_HIP_OVERLOAD(atomicSub, unsigned long long, SUB)
__GPUBMC_HIP_OVERLOAD(atomicAnd, unsigned long, AND)
__GPUBMC_HIP_OVERLOAD(atomicOr, unsigned long, OR)
__GPUBMC_HIP_OVERLOAD(atomicXor, unsigned long, XOR)

// HIP's vector types have arithmetic, lane by lane, with another vector or with a scalar.
namespace __gpubmc_hip {

template <class V>
struct vector {};
#define __GPUBMC_HIP_VECTOR(V, count)   \
  template <>                           \
  struct vector<V> {                    \
    using type = V;                     \
    using lane = decltype(V::x);        \
    using truth = bool;                 \
    static constexpr int lanes = count; \
  };
#define __GPUBMC_HIP_VECTORS(name) \
  __GPUBMC_HIP_VECTOR(name##1, 1)  \
  __GPUBMC_HIP_VECTOR(name##2, 2) __GPUBMC_HIP_VECTOR(name##3, 3) __GPUBMC_HIP_VECTOR(name##4, 4)
// clang-format off
__GPUBMC_HIP_VECTORS(char) __GPUBMC_HIP_VECTORS(uchar) __GPUBMC_HIP_VECTORS(short) __GPUBMC_HIP_VECTORS(ushort)
__GPUBMC_HIP_VECTORS(int) __GPUBMC_HIP_VECTORS(uint) __GPUBMC_HIP_VECTORS(long) __GPUBMC_HIP_VECTORS(ulong)
__GPUBMC_HIP_VECTORS(longlong) __GPUBMC_HIP_VECTORS(ulonglong) __GPUBMC_HIP_VECTORS(float) __GPUBMC_HIP_VECTORS(double)
    // clang-format on

    template <class V, class Action>
    __GPUBMC_INLINE void each_lane(Action action) {
  action(&V::x);
  if constexpr (vector<V>::lanes > 1) action(&V::y);
  if constexpr (vector<V>::lanes > 2) action(&V::z);
  if constexpr (vector<V>::lanes > 3) action(&V::w);
}

template <class V>
__GPUBMC_INLINE V spread(typename vector<V>::lane value) {
  V result;
  each_lane<V>([&](typename vector<V>::lane V::* lane) { result.*lane = value; });
  return result;
}

}  // namespace __gpubmc_hip

#define __GPUBMC_HIP_OF(member) typename __gpubmc_hip::vector<V>::member
#define __GPUBMC_HIP_OPERATOR(symbol)                                                                           \
  template <class V>                                                                                            \
  __GPUBMC_INLINE __GPUBMC_HIP_OF(type)& operator symbol##=(V& a, const V& b) {                                 \
    return __gpubmc_hip::each_lane<V>([&](__GPUBMC_HIP_OF(lane) V::* lane) { a.*lane symbol## = b.*lane; }), a; \
  }                                                                                                             \
  template <class V>                                                                                            \
  __GPUBMC_INLINE V& operator symbol##=(V & a, __GPUBMC_HIP_OF(lane) b) {                                       \
    return a symbol## = __gpubmc_hip::spread<V>(b);                                                             \
  }                                                                                                             \
  template <class V>                                                                                            \
  __GPUBMC_INLINE __GPUBMC_HIP_OF(type) operator symbol(V a, const V& b) {                                      \
    return a symbol## = b;                                                                                      \
  }                                                                                                             \
  template <class V>                                                                                            \
  __GPUBMC_INLINE V operator symbol(V a, __GPUBMC_HIP_OF(lane) b) {                                             \
    return a symbol## = b;                                                                                      \
  }                                                                                                             \
  template <class V>                                                                                            \
  __GPUBMC_INLINE V operator symbol(__GPUBMC_HIP_OF(lane) a, const V& b) {                                      \
    return __gpubmc_hip::spread<V>(a) symbol b;                                                                 \
  }
// clang-format off
__GPUBMC_HIP_OPERATOR(+) __GPUBMC_HIP_OPERATOR(-) __GPUBMC_HIP_OPERATOR(*) __GPUBMC_HIP_OPERATOR(/) __GPUBMC_HIP_OPERATOR(%)
__GPUBMC_HIP_OPERATOR(&) __GPUBMC_HIP_OPERATOR(|) __GPUBMC_HIP_OPERATOR(^) __GPUBMC_HIP_OPERATOR(<<) __GPUBMC_HIP_OPERATOR(>>)
    // clang-format on

    template <class V>
    __GPUBMC_INLINE __GPUBMC_HIP_OF(type) operator-(const V & a) {
  return a * -1;
}
template <class V>
__GPUBMC_INLINE __GPUBMC_HIP_OF(truth) operator==(const V& a, const V& b) {
  bool equal = true;
  __gpubmc_hip::each_lane<V>([&](__GPUBMC_HIP_OF(lane) V::* lane) { equal &= a.*lane == b.*lane; });
  return equal;
}
template <class V>
__GPUBMC_INLINE __GPUBMC_HIP_OF(truth) operator!=(const V& a, const V& b) {
  return !(a == b);
}

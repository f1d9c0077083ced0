// The C library on the device, and CUDA's integer intrinsics.
#pragma once
#pragma clang system_header

extern "C" {
__device__ int printf(const char*, ...);
__device__ void* malloc(size_t);
__device__ void free(void*);
__device__ void* memcpy(void*, const void*, size_t);
__device__ void* memset(void*, int, size_t);
__device__ __attribute__((noreturn)) void __assert_fail(const char*, const char*, unsigned, const char*);
// Clang's wrapper of <new> calls the host's too.
__host__ void* malloc(size_t) noexcept;
__host__ void free(void*) noexcept;
}

__device__ long __VERIFIER_nondet_clock();
__GPUBMC_DEVICE_INLINE long clock() { return __VERIFIER_nondet_clock(); }
__GPUBMC_DEVICE_INLINE long long clock64() { return __VERIFIER_nondet_clock(); }
__GPUBMC_DEVICE_INLINE void __trap() { __builtin_trap(); }
__GPUBMC_DEVICE_INLINE void __brkpt() { __builtin_trap(); }

extern "C" __device__ size_t __gpubmc_shared_address(const volatile void*);
extern "C" __device__ void* __gpubmc_shared_pointer(size_t);
__GPUBMC_LAZY size_t __cvta_generic_to_shared(const volatile void* pointer) { return __gpubmc_shared_address(pointer); }
__GPUBMC_LAZY void* __cvta_shared_to_generic(size_t address) { return __gpubmc_shared_pointer(address); }
__GPUBMC_LAZY unsigned __nvvm_get_smem_pointer(void* pointer) { return __gpubmc_shared_address(pointer); }
#define __GPUBMC_GENERIC_SPACE(space)                                                                      \
  __GPUBMC_LAZY size_t __cvta_generic_to_##space(const volatile void* pointer) { return (size_t)pointer; } \
  __GPUBMC_LAZY void* __cvta_##space##_to_generic(size_t address) { return (void*)address; }
__GPUBMC_GENERIC_SPACE(global)
__GPUBMC_GENERIC_SPACE(constant)
__GPUBMC_GENERIC_SPACE(local)

extern "C" __device__ __attribute__((const)) void* __gpubmc_qualified(const volatile void*, int demands, int alignment);

// The pointer, for an instruction of NVIDIA's that makes these demands of it and moves the whole value at once. HIP has
// plain accesses in their place.
template <int Demands, class T>
__device__ T* __gpubmc_operand(T* address) {
#ifdef __HIP__
  return address;
#else
  return static_cast<T*>(__gpubmc_qualified(address, Demands, alignof(T) < 16 ? alignof(T) : 16));
#endif
}
#define __GPUBMC_ATOMIC_OPERAND __gpubmc_operand<__GPUBMC_IN_GLOBAL | __GPUBMC_IN_SHARED>

// These work on global memory only. A cache hint changes nothing else in the model.
#define __GPUBMC_HINTED_LOAD(name)                         \
  template <class T>                                       \
  __device__ T name(const T* address) {                    \
    return *__gpubmc_operand<__GPUBMC_IN_GLOBAL>(address); \
  }
#define __GPUBMC_HINTED_STORE(name)                         \
  template <class T, class U>                               \
  __device__ void name(T* address, U value) {               \
    *__gpubmc_operand<__GPUBMC_IN_GLOBAL>(address) = value; \
  }
template <class T>
__device__ T __ldg(const T* address) {
  return *__gpubmc_operand < __GPUBMC_IN_GLOBAL | __GPUBMC_NON_COHERENT > (address);
}
__GPUBMC_HINTED_LOAD(__ldca)
__GPUBMC_HINTED_LOAD(__ldcg)
__GPUBMC_HINTED_LOAD(__ldcs)
__GPUBMC_HINTED_LOAD(__ldlu)
__GPUBMC_HINTED_LOAD(__ldcv)
__GPUBMC_HINTED_STORE(__stwb)
__GPUBMC_HINTED_STORE(__stcg)
__GPUBMC_HINTED_STORE(__stcs)
__GPUBMC_HINTED_STORE(__stwt)

#define __GPUBMC_EXTREMES(min, max, R, A, B)                                               \
  static __GPUBMC_INLINE R min(A a, B b) { return __builtin_elementwise_min((R)a, (R)b); } \
  static __GPUBMC_INLINE R max(A a, B b) { return __builtin_elementwise_max((R)a, (R)b); }
#define __GPUBMC_MIN_AND_MAX(T)                                   \
  __GPUBMC_EXTREMES(min, max, T, T, T)                            \
  __GPUBMC_EXTREMES(min, max, unsigned T, unsigned T, unsigned T) \
  __GPUBMC_EXTREMES(min, max, unsigned T, T, unsigned T)          \
  __GPUBMC_EXTREMES(min, max, unsigned T, unsigned T, T)
__GPUBMC_MIN_AND_MAX(int)
__GPUBMC_MIN_AND_MAX(long)
__GPUBMC_MIN_AND_MAX(long long)
__GPUBMC_EXTREMES(umin, umax, unsigned, unsigned, unsigned)
__GPUBMC_EXTREMES(llmin, llmax, long long, long long, long long)
__GPUBMC_EXTREMES(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)

__GPUBMC_DEVICE_INLINE int abs(int x) { return __builtin_elementwise_abs(x); }
__GPUBMC_DEVICE_INLINE long abs(long x) { return __builtin_elementwise_abs(x); }
__GPUBMC_DEVICE_INLINE long long abs(long long x) { return __builtin_elementwise_abs(x); }
__GPUBMC_DEVICE_INLINE long labs(long x) { return abs(x); }
__GPUBMC_DEVICE_INLINE long long llabs(long long x) { return abs(x); }

__GPUBMC_DEVICE_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__GPUBMC_DEVICE_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__GPUBMC_DEVICE_INLINE int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
__GPUBMC_DEVICE_INLINE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__GPUBMC_DEVICE_INLINE int __ffs(int x) { return __builtin_ffs(x); }
__GPUBMC_DEVICE_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
__GPUBMC_DEVICE_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__GPUBMC_DEVICE_INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__GPUBMC_DEVICE_INLINE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__GPUBMC_DEVICE_INLINE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
__GPUBMC_DEVICE_INLINE long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
__GPUBMC_DEVICE_INLINE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
__GPUBMC_DEVICE_INLINE int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
__GPUBMC_DEVICE_INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__GPUBMC_DEVICE_INLINE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
__GPUBMC_DEVICE_INLINE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
__GPUBMC_DEVICE_INLINE unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
__GPUBMC_DEVICE_INLINE unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }
__GPUBMC_DEVICE_INLINE unsigned __sad(int a, int b, unsigned sum) { return max(a, b) - min(a, b) + sum; }
__GPUBMC_DEVICE_INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return max(a, b) - min(a, b) + sum; }

__GPUBMC_DEVICE_INLINE unsigned long long __gpubmc_pair(unsigned low, unsigned high) {
  return (unsigned long long)high << 32 | low;
}
__GPUBMC_DEVICE_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
  return __gpubmc_pair(low, high) << min(by, 32u) >> 32;
}
__GPUBMC_DEVICE_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
  return __gpubmc_pair(low, high) >> min(by, 32u);
}
__GPUBMC_DEVICE_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return __funnelshift_lc(low, high, by & 31);
}
__GPUBMC_DEVICE_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return __funnelshift_rc(low, high, by & 31);
}
__GPUBMC_DEVICE_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (int at = 0; at < 4; ++at) result |= (__gpubmc_pair(low, high) >> 8 * (selector >> 4 * at & 7) & 0xff) << 8 * at;
  return result;
}

// What every language gets: the __VERIFIER_* functions, declared so that a program may also declare them itself.
#pragma once
#pragma clang system_header

#if defined(__GPUBMC_TWO_SIDES)
#define __GPUBMC_ANNOTATION \
  template <int = 0>        \
  __attribute__((host, device))
#elif defined(__cplusplus)
#define __GPUBMC_ANNOTATION template <int = 0>
#else
#define __GPUBMC_ANNOTATION
#endif

__GPUBMC_ANNOTATION long __VERIFIER_nondet_long(void);
__GPUBMC_ANNOTATION unsigned long __VERIFIER_nondet_ulong(void);
__GPUBMC_ANNOTATION float __VERIFIER_nondet_float(void);
__GPUBMC_ANNOTATION double __VERIFIER_nondet_double(void);
__GPUBMC_ANNOTATION __SIZE_TYPE__ __VERIFIER_nondet_size_t(void);

#ifndef __OPENCL_C_VERSION__
__GPUBMC_ANNOTATION long long __VERIFIER_nondet_longlong(void);
__GPUBMC_ANNOTATION unsigned long long __VERIFIER_nondet_ulonglong(void);
__GPUBMC_ANNOTATION void* __VERIFIER_nondet_pointer(void);
#endif

// C declares these implicitly, and well enough.
#if defined(__cplusplus) || defined(__OPENCL_C_VERSION__)
__GPUBMC_ANNOTATION bool __VERIFIER_nondet_bool(void);
__GPUBMC_ANNOTATION char __VERIFIER_nondet_char(void);
__GPUBMC_ANNOTATION unsigned char __VERIFIER_nondet_uchar(void);
__GPUBMC_ANNOTATION short __VERIFIER_nondet_short(void);
__GPUBMC_ANNOTATION unsigned short __VERIFIER_nondet_ushort(void);
__GPUBMC_ANNOTATION int __VERIFIER_nondet_int(void);
__GPUBMC_ANNOTATION unsigned __VERIFIER_nondet_uint(void);
#endif

#if defined(__cplusplus)
__GPUBMC_ANNOTATION void __VERIFIER_assume(bool);
// Clang discards an assumption that calls a function, and reading threadIdx is such a call.
#define __builtin_assume(...) \
  (__builtin_is_constant_evaluated() ? void() : __VERIFIER_assume(static_cast<bool>(__VA_ARGS__)))
#elif defined(__OPENCL_C_VERSION__)
__attribute__((overloadable)) void __VERIFIER_assume(long);
#endif

// What stands in the body of a function that does not compile.
#if defined(__cplusplus)
__GPUBMC_ANNOTATION __attribute__((noreturn)) void __gpubmc_unsupported(const char*, char);
#endif

// Clang drops the scope of these on most targets, and a lost scope would hide races. HIP has its own.
#ifndef __OPENCL_C_VERSION__
#pragma GCC poison __opencl_atomic_load __opencl_atomic_store __opencl_atomic_exchange
#pragma GCC poison __opencl_atomic_compare_exchange_strong __opencl_atomic_compare_exchange_weak
#pragma GCC poison __opencl_atomic_fetch_add __opencl_atomic_fetch_sub __opencl_atomic_fetch_and __opencl_atomic_fetch_or
#pragma GCC poison __opencl_atomic_fetch_xor __opencl_atomic_fetch_min __opencl_atomic_fetch_max
#endif
#ifndef __HIP__
#pragma GCC poison __hip_atomic_load __hip_atomic_store __hip_atomic_exchange
#pragma GCC poison __hip_atomic_compare_exchange_strong __hip_atomic_compare_exchange_weak
#pragma GCC poison __hip_atomic_fetch_add __hip_atomic_fetch_sub __hip_atomic_fetch_and __hip_atomic_fetch_or
#pragma GCC poison __hip_atomic_fetch_xor __hip_atomic_fetch_min __hip_atomic_fetch_max
#pragma GCC poison __scoped_atomic_load_n __scoped_atomic_store_n __scoped_atomic_exchange_n
#pragma GCC poison __scoped_atomic_compare_exchange_n __scoped_atomic_fetch_add __scoped_atomic_fetch_sub
#pragma GCC poison __scoped_atomic_fetch_and __scoped_atomic_fetch_or __scoped_atomic_fetch_xor
#pragma GCC poison __scoped_atomic_fetch_min __scoped_atomic_fetch_max
#endif
#pragma GCC poison __scoped_atomic_load __scoped_atomic_store __scoped_atomic_exchange __scoped_atomic_compare_exchange
#pragma GCC poison __scoped_atomic_fetch_nand __scoped_atomic_add_fetch __scoped_atomic_sub_fetch
#pragma GCC poison __scoped_atomic_and_fetch __scoped_atomic_or_fetch __scoped_atomic_xor_fetch
#pragma GCC poison __scoped_atomic_nand_fetch __scoped_atomic_min_fetch __scoped_atomic_max_fetch

// CUDA's atomic functions, fences and barriers, in terms of markers. Clang itself has __syncthreads.
#pragma once
#pragma clang system_header

template <class T>
__host__ __device__ T __gpubmc_load(const volatile void*, int order, int scope);
template <class T>
__host__ __device__ void __gpubmc_store(volatile void*, T value, int order, int scope);
template <class T>
__host__ __device__ T __gpubmc_update(volatile void*, T operand, int update, int order, int scope);
template <class T>
__host__ __device__ T __gpubmc_reduce(volatile void*, T operand, int update, int order, int scope);
template <class T>
__host__ __device__ bool __gpubmc_compare_exchange(volatile void*, T* expected, T desired, bool weak, int order,
                                                   int failure_order, int scope);
extern "C" __host__ __device__ void __gpubmc_fence(int order, int scope, int spaces);
extern "C" __host__ __device__ __attribute__((noreturn)) void __gpubmc_misuse(const char* message);
extern "C" __host__ __device__ __attribute__((noreturn)) void __gpubmc_misuse_collective(const char* message);
extern "C" __host__ __device__ __attribute__((noreturn)) void __gpubmc_undecided(const char* reason);
extern "C" __host__ __device__ void __gpubmc_assumes(const char* text);

#define __GPUBMC_UPDATE(name, T, update, scope)                                                                  \
  __GPUBMC_DEVICE_INLINE T name(T* address, T value) {                                                           \
    return __gpubmc_update(__GPUBMC_ATOMIC_OPERAND(address), value, __GPUBMC_##update, __ATOMIC_RELAXED, scope); \
  }

#define __GPUBMC_CAS(name, T, scope)                                                           \
  __GPUBMC_DEVICE_INLINE T name(T* address, T compare, T value) {                              \
    return __gpubmc_compare_and_swap(__GPUBMC_ATOMIC_OPERAND(address), compare, value, scope); \
  }

template <class T>
__device__ T __gpubmc_compare_and_swap(T* address, T compare, T value, int scope);

#define __GPUBMC_INTEGER_ATOMICS(T, min, max, suffix, scope) \
  __GPUBMC_UPDATE(atomicAdd##suffix, T, ADD, scope)          \
  __GPUBMC_UPDATE(atomicExch##suffix, T, EXCHANGE, scope)    \
  __GPUBMC_UPDATE(atomicMin##suffix, T, min, scope)          \
  __GPUBMC_UPDATE(atomicMax##suffix, T, max, scope)          \
  __GPUBMC_UPDATE(atomicAnd##suffix, T, AND, scope)          \
  __GPUBMC_UPDATE(atomicOr##suffix, T, OR, scope)            \
  __GPUBMC_UPDATE(atomicXor##suffix, T, XOR, scope)          \
  __GPUBMC_CAS(atomicCAS##suffix, T, scope)

#define __GPUBMC_ATOMICS(suffix, scope)                                                   \
  __GPUBMC_INTEGER_ATOMICS(int, MIN, MAX, suffix, scope)                                  \
  __GPUBMC_INTEGER_ATOMICS(unsigned, UNSIGNED_MIN, UNSIGNED_MAX, suffix, scope)           \
  __GPUBMC_INTEGER_ATOMICS(unsigned long long, UNSIGNED_MIN, UNSIGNED_MAX, suffix, scope) \
  __GPUBMC_UPDATE(atomicSub##suffix, int, SUB, scope)                                     \
  __GPUBMC_UPDATE(atomicSub##suffix, unsigned, SUB, scope)                                \
  __GPUBMC_UPDATE(atomicInc##suffix, unsigned, INC, scope)                                \
  __GPUBMC_UPDATE(atomicDec##suffix, unsigned, DEC, scope)                                \
  __GPUBMC_UPDATE(atomicMin##suffix, long long, MIN, scope)                               \
  __GPUBMC_UPDATE(atomicMax##suffix, long long, MAX, scope)                               \
  __GPUBMC_UPDATE(atomicAnd##suffix, long long, AND, scope)                               \
  __GPUBMC_UPDATE(atomicOr##suffix, long long, OR, scope)                                 \
  __GPUBMC_UPDATE(atomicXor##suffix, long long, XOR, scope)                               \
  __GPUBMC_UPDATE(atomicAdd##suffix, float, ADD, scope)                                   \
  __GPUBMC_UPDATE(atomicExch##suffix, float, EXCHANGE, scope)

#define __GPUBMC_FOR_EACH_SCOPE(X) X(, __GPUBMC_DEVICE) X(_block, __GPUBMC_BLOCK) X(_system, __GPUBMC_SYSTEM)
#define __GPUBMC_DOUBLE_ADD(suffix, scope) __GPUBMC_UPDATE(atomicAdd##suffix, double, ADD, scope)
#define __GPUBMC_SHORT_CAS(suffix, scope) __GPUBMC_CAS(atomicCAS##suffix, unsigned short, scope)
#define __GPUBMC_THREAD_FENCE(suffix, scope) \
  __GPUBMC_DEVICE_INLINE void __threadfence##suffix() { __gpubmc_fence(__ATOMIC_SEQ_CST, scope, __GPUBMC_ALL_SPACES); }

// What an architecture lacks, programs define themselves.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
__GPUBMC_FOR_EACH_SCOPE(__GPUBMC_ATOMICS)
__GPUBMC_FOR_EACH_SCOPE(__GPUBMC_DOUBLE_ADD)
#else
__GPUBMC_ATOMICS(, __GPUBMC_DEVICE)
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
__GPUBMC_FOR_EACH_SCOPE(__GPUBMC_SHORT_CAS)
#endif
__GPUBMC_FOR_EACH_SCOPE(__GPUBMC_THREAD_FENCE)

__GPUBMC_DEVICE_INLINE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__GPUBMC_DEVICE_INLINE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__GPUBMC_DEVICE_INLINE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
extern "C" __device__ void __nanosleep(unsigned nanoseconds);

extern "C" __device__ void __gpubmc_await_predecessor();
extern "C" __device__ void __gpubmc_launch_dependents();
__GPUBMC_LAZY void cudaGridDependencySynchronize() { __gpubmc_await_predecessor(); }
__GPUBMC_LAZY void cudaTriggerProgrammaticLaunchCompletion() { __gpubmc_launch_dependents(); }

// Included before every CUDA file, as nvcc includes its runtime header. It is parsed on every run, so it includes no
// more of the host's libraries than clang's own wrappers need, unless the file has failed to compile without them.
#pragma once
#pragma clang system_header

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#ifdef __GPUBMC_REJECTS_INITIALISERS
#define __constant__ __attribute__((constant, loader_uninitialized))
#else
#define __constant__ __attribute__((constant))
#endif
#define __managed__ __attribute__((device, section("gpubmc.managed")))
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((annotate("gpubmc.cluster", ##__VA_ARGS__)))
#define __maxnreg__(registers)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
// What frontend/respell.cpp writes for a variable's `__shared__` and its constructor's `__device__`. All have 10
// letters.
#define __gpubmc_s static __attribute__((section("gpubmc.shared")))
#define __gpubmc_h __host__ __device__
// And `__gC::` for `this->`.
#define __gC __gpubmc_class_of<decltype(this)>
template <class This>
using __gpubmc_class_of = __remove_pointer(This);
// Clang's device lambdas are ordinary ones, which need none of the care that these ask about.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __device_builtin__
#define __inline_hint__
#define __nv_pure__
#define __no_return__ __attribute__((noreturn))
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#define CUDARTAPI
#define CUDART_CB

#ifdef __GPUBMC_REAL_LIBCU
// Without these, each atomic operation asks whether its operand is on the stack, which is not modelled.
#define _LIBCUDACXX_ATOMIC_UNSAFE_AUTOMATIC_STORAGE
#define _CCCL_ATOMIC_UNSAFE_AUTOMATIC_STORAGE
#endif

#define __GPUBMC_DEVICE_INLINE static __device__ inline
// A template costs little until it is used, and yields to a program's own function of the same name.
#define __GPUBMC_LAZY \
  template <int = 0>  \
  __device__
#define __GPUBMC_INLINE __host__ __device__ inline

#include <stddef.h>

#ifdef __GPUBMC_LOOSE_ALIGNAS
template <class T>
constexpr size_t __gpubmc_alignas() {
  return alignof(T);
}
template <size_t Bytes>
constexpr size_t __gpubmc_alignas() {
  return Bytes;
}
#define alignas(...) __attribute__((aligned(__gpubmc_alignas<__VA_ARGS__>())))
#endif

#include "common.h"
#include "constants.h"
#include "cuda_types.h"

// These need the types above.
#include "cuda_device.h"
#include "cuda_host.h"
#include "cuda_maths.h"
#include "cuda_synchronisation.h"
#include "cuda_warps.h"

#ifdef __HIP__
#include "hip_device.h"
#include "hip_matrices.h"
// By these guards portable code tells that it has NVIDIA's headers.
#undef __DRIVER_TYPES_H__
#undef __CUDA_RUNTIME_H__
#undef __CUDA_RUNTIME_API_H__
#else
#define __VECTOR_TYPES_H__
#define __HOST_DEFINES_H__
#endif

// The C library's declarations for the host must follow ours for the device.
#include <assert.h>

#ifdef __GPUBMC_HOST_LIBRARY
#include "cuda_rare.h"
#include "cuda_textures.h"
#ifndef __HIP__
#include "../library_types.h"
#include "cuda_unmodelled.h"
#endif

// After our own, like <assert.h>.
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <type_traits>
#include <utility>
#endif

// HIP is compiled as CUDA, which gpubmc/cuda.h has declared. This adds what HIP spells differently.
#pragma once
#pragma clang system_header

#include "hip_runtime_api.h"

#ifndef __HIP__
#define __HIP_PLATFORM_NVIDIA__
#endif

#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define __GPUBMC_ON_DEVICE 1
#else
#define __GPUBMC_ON_DEVICE 0
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_DOUBLES__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_VOTE__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_BALLOT__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_3DGRID__ __GPUBMC_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ 0
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ 0
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ 0
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define __GPUBMC_LAUNCH(kernel, grid, block, shared, stream, ...) \
  kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__)
#define hipLaunchKernelGGL(kernel, ...) __GPUBMC_LAUNCH((kernel), __VA_ARGS__)

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

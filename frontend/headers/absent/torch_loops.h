// In place of PyTorch's header of loops over a grid, if that is not found.
#pragma once
#pragma clang system_header

#include "torch.h"

// It counts in 64 bits, whatever the type of the variable.
#define CUDA_KERNEL_LOOP_TYPE(variable, count, Index)                   \
  int64_t __gpubmc_at = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; \
  for (Index variable = __gpubmc_at; __gpubmc_at < (count); variable = __gpubmc_at += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(variable, count) CUDA_KERNEL_LOOP_TYPE(variable, count, int)

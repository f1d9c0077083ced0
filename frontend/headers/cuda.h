// The driver's interface is not modelled. Programs include this header for its version.
#pragma once

#if !defined(CUDA_VERSION) && defined(__GPUBMC_CUDA_VERSION)
#define CUDA_VERSION __GPUBMC_CUDA_VERSION
#endif

// Of the driver's interface only tensor maps are modelled. Programs also include this header for its version. The
// real libraries get the real declarations.
#pragma once
#pragma clang system_header

#if defined(__GPUBMC_REAL_DRIVER)
#include_next <cuda.h>
#elif !defined(CUDA_VERSION) && defined(__GPUBMC_CUDA_VERSION)
#define CUDA_VERSION __GPUBMC_CUDA_VERSION
#endif

#if defined(__cplusplus) && defined(CUDARTAPI) && !defined(__HIP__) && !defined(__GPUBMC_REAL_DRIVER)
#include "gpubmc/cuda_driver_types.h"

#define CUDAAPI

extern "C" {
CUresult cuInit(unsigned flags);
CUresult cuGetErrorString(CUresult, const char** text), cuGetErrorName(CUresult, const char** name);
CUresult cuTensorMapEncodeTiled(CUtensorMap*, CUtensorMapDataType, cuuint32_t rank, void* address,
                                const cuuint64_t* extents, const cuuint64_t* pitches, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave, CUtensorMapSwizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill);
CUresult cuTensorMapEncodeIm2col(CUtensorMap*, CUtensorMapDataType, cuuint32_t rank, void* address,
                                 const cuuint64_t* extents, const cuuint64_t* pitches, const int* lower,
                                 const int* upper, cuuint32_t channels, cuuint32_t pixels, const cuuint32_t* steps,
                                 CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion,
                                 CUtensorMapFloatOOBfill);
CUresult cuTensorMapReplaceAddress(CUtensorMap*, void* address);
}
#endif

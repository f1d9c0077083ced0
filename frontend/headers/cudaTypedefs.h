// The types of the driver's functions, for those that are modelled.
#pragma once
#pragma clang system_header

#include <cuda.h>

#ifdef __GPUBMC_REAL_DRIVER
#include_next <cudaTypedefs.h>
#elif defined(CUDAAPI)
using PFN_cuTensorMapEncodeTiled_v12000 = decltype(&cuTensorMapEncodeTiled);
using PFN_cuTensorMapEncodeIm2col_v12000 = decltype(&cuTensorMapEncodeIm2col);
using PFN_cuTensorMapReplaceAddress_v12000 = decltype(&cuTensorMapReplaceAddress);
#if CUDA_VERSION < 13000
#define PFN_cuTensorMapEncodeTiled PFN_cuTensorMapEncodeTiled_v12000
#define PFN_cuTensorMapEncodeIm2col PFN_cuTensorMapEncodeIm2col_v12000
#define PFN_cuTensorMapReplaceAddress PFN_cuTensorMapReplaceAddress_v12000
#endif
#endif

// In place of <cublas_v2.h>, if that is not found: the functions that runtime/cublas.h defines, under their real
// symbols.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>
#include <library_types.h>

#include "cublas_types.h"

#define __GPUBMC_BLAS(name, ...) cublasStatus_t cublas##name(__VA_ARGS__) __asm__("cublas" #name "_v2");
#define __GPUBMC_GEMM cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k
#define __GPUBMC_BLAS_OF(letter, T)                                                                                \
  __GPUBMC_BLAS(letter##scal, cublasHandle_t, int, const T*, T*, int)                                              \
  __GPUBMC_BLAS(letter##copy, cublasHandle_t, int, const T*, int, T*, int)                                         \
  __GPUBMC_BLAS(letter##axpy, cublasHandle_t, int, const T*, const T*, int, T*, int)                               \
  __GPUBMC_BLAS(letter##dot, cublasHandle_t, int, const T*, int, const T*, int, T*)                                \
  __GPUBMC_BLAS(letter##nrm2, cublasHandle_t, int, const T*, int, T*)                                              \
  __GPUBMC_BLAS(letter##gemv, cublasHandle_t, cublasOperation_t, int, int, const T*, const T*, int, const T*, int, \
                const T*, T*, int)                                                                                 \
  __GPUBMC_BLAS(letter##gemm, __GPUBMC_GEMM, const T*, const T*, int, const T*, int, const T*, T*, int)            \
  __GPUBMC_BATCHED(letter, T)
#define __GPUBMC_BATCHED(letter, T)                                                                                   \
  cublasStatus_t cublas##letter##gemmStridedBatched(__GPUBMC_GEMM, const T*, const T*, int, long long, const T*, int, \
                                                    long long, const T*, T*, int, long long, int);

extern "C" {
__GPUBMC_BLAS(Create, cublasHandle_t*)
__GPUBMC_BLAS(Destroy, cublasHandle_t)
__GPUBMC_BLAS(SetStream, cublasHandle_t, cudaStream_t)
__GPUBMC_BLAS(GetStream, cublasHandle_t, cudaStream_t*)
__GPUBMC_BLAS(SetPointerMode, cublasHandle_t, cublasPointerMode_t)
__GPUBMC_BLAS(GetPointerMode, cublasHandle_t, cublasPointerMode_t*)
cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t);
const char *cublasGetStatusName(cublasStatus_t), *cublasGetStatusString(cublasStatus_t);
cublasStatus_t cublasSetVector(int, int, const void*, int, void*, int),
    cublasGetVector(int, int, const void*, int, void*, int);
cublasStatus_t cublasSetMatrix(int, int, int, const void*, int, void*, int),
    cublasGetMatrix(int, int, int, const void*, int, void*, int);

__GPUBMC_BLAS_OF(S, float)
__GPUBMC_BLAS_OF(D, double)
__GPUBMC_BATCHED(H, __half)
cublasStatus_t cublasHgemm(__GPUBMC_GEMM, const __half*, const __half*, int, const __half*, int, const __half*, __half*,
                           int);
cublasStatus_t cublasGemmEx(__GPUBMC_GEMM, const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                            const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
cublasStatus_t cublasGemmStridedBatchedEx(__GPUBMC_GEMM, const void*, const void*, cudaDataType, int, long long,
                                          const void*, cudaDataType, int, long long, const void*, void*, cudaDataType,
                                          int, long long, int, cublasComputeType_t, cublasGemmAlgo_t);
}

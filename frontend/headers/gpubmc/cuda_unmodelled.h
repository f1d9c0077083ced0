// The parts of CUDA's runtime that libraries mention and gpubmc does not model. They are declared so that such headers
// compile, and a call is refused when it is reached.
#pragma once
#pragma clang system_header

enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
};
enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive,
  cudaStreamCaptureStatusInvalidated
};
typedef struct CUlib_st* cudaLibrary_t;
typedef struct cudaIpcMemHandle_st {
  char reserved[64];
} cudaIpcMemHandle_t;
typedef struct cudaIpcEventHandle_st {
  char reserved[64];
} cudaIpcEventHandle_t;
#define cudaIpcMemLazyEnablePeerAccess 0x01

// No capture can have begun.
inline cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  return *status = cudaStreamCaptureStatusNone, cudaSuccess;
}

// clang-format off
extern "C" cudaError_t cudaStreamBeginCapture(...), cudaStreamEndCapture(...), cudaStreamGetCaptureInfo(...),
    cudaStreamGetPriority(...), cudaStreamGetFlags(...), cudaStreamGetId(...), cudaStreamGetDevice(...),
    cudaGraphCreate(...), cudaGraphDestroy(...), cudaGraphInstantiate(...), cudaGraphLaunch(...),
    cudaGraphExecDestroy(...), cudaGraphGetNodes(...), cudaGetFuncBySymbol(...), cudaGetKernel(...),
    cudaIpcGetMemHandle(...), cudaIpcOpenMemHandle(...), cudaIpcCloseMemHandle(...), cudaIpcGetEventHandle(...),
    cudaIpcOpenEventHandle(...), cudaDeviceGetDefaultMemPool(...), cudaDeviceGetPCIBusId(...);
// clang-format on

// The types and constants of the CUDA runtime's host interface. It is C, so that the runtime can share it.
#pragma once
#pragma clang system_header

#include <stddef.h>

#include "cuda_error_codes.h"

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual
};
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout,
  cudaFuncAttributeClusterDimMustBeSet,
  cudaFuncAttributeRequiredClusterWidth,
  cudaFuncAttributeRequiredClusterHeight,
  cudaFuncAttributeRequiredClusterDepth,
  cudaFuncAttributeNonPortableClusterSizeAllowed,
  cudaFuncAttributeClusterSchedulingPolicyPreference
};
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaComputeMode {
  cudaComputeModeDefault,
  cudaComputeModeExclusive,
  cudaComputeModeProhibited,
  cudaComputeModeExclusiveProcess
};
enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetReadMostly,
  cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation,
  cudaMemAdviseSetAccessedBy,
  cudaMemAdviseUnsetAccessedBy
};

enum cudaMemLocationType {
  cudaMemLocationTypeInvalid,
  cudaMemLocationTypeDevice,
  cudaMemLocationTypeHost,
  cudaMemLocationTypeHostNuma,
  cudaMemLocationTypeHostNumaCurrent
};
struct cudaMemLocation {
  enum cudaMemLocationType type;
  int id;
};

// Each attribute of a device: its name and number, its field in cudaDeviceProp, and the value that is modelled.
#define __GPUBMC_DEVICE_ATTRIBUTES(X)                                                               \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock, 1024)                                                \
  X(MaxBlockDimX, 2, maxThreadsDim[0], 1024)                                                        \
  X(MaxBlockDimY, 3, maxThreadsDim[1], 1024)                                                        \
  X(MaxBlockDimZ, 4, maxThreadsDim[2], __gpubmc_block_depth)                                        \
  X(MaxGridDimX, 5, maxGridSize[0], 0x7fffffff)                                                     \
  X(MaxGridDimY, 6, maxGridSize[1], 65535)                                                          \
  X(MaxGridDimZ, 7, maxGridSize[2], 65535)                                                          \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock, __gpubmc_shared_bytes)                           \
  X(TotalConstantMemory, 9, totalConstMem, 64 << 10)                                                \
  X(WarpSize, 10, warpSize, __gpubmc_warp_size)                                                     \
  X(MaxPitch, 11, memPitch, 0x7fffffff)                                                             \
  X(MaxRegistersPerBlock, 12, regsPerBlock, 65536)                                                  \
  X(ClockRate, 13, clockRate, 1000000)                                                              \
  X(TextureAlignment, 14, textureAlignment, 512)                                                    \
  X(GpuOverlap, 15, deviceOverlap, 1)                                                               \
  X(MultiProcessorCount, 16, multiProcessorCount, 2)                                                \
  X(KernelExecTimeout, 17, kernelExecTimeoutEnabled, 0)                                             \
  X(Integrated, 18, integrated, 0)                                                                  \
  X(CanMapHostMemory, 19, canMapHostMemory, 1)                                                      \
  X(ComputeMode, 20, computeMode, 0)                                                                \
  X(ConcurrentKernels, 31, concurrentKernels, 1)                                                    \
  X(EccEnabled, 32, ECCEnabled, 0)                                                                  \
  X(PciBusId, 33, pciBusID, device)                                                                 \
  X(PciDeviceId, 34, pciDeviceID, 0)                                                                \
  X(MemoryClockRate, 36, memoryClockRate, 1000000)                                                  \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth, 256)                                                  \
  X(L2CacheSize, 38, l2CacheSize, 4 << 20)                                                          \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor, 1024)                             \
  X(AsyncEngineCount, 40, asyncEngineCount, 2)                                                      \
  X(UnifiedAddressing, 41, unifiedAddressing, 1)                                                    \
  X(PciDomainId, 50, pciDomainID, 0)                                                                \
  X(ComputeCapabilityMajor, 75, major, __gpubmc_capability / 10)                                    \
  X(ComputeCapabilityMinor, 76, minor, __gpubmc_capability % 10)                                    \
  X(StreamPrioritiesSupported, 78, streamPrioritiesSupported, 1)                                    \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor, __gpubmc_opt_in_shared_bytes) \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor, 65536)                                \
  X(ManagedMemory, 83, managedMemory, 1)                                                            \
  X(HostNativeAtomicSupported, 86, hostNativeAtomicSupported, 1)                                    \
  X(PageableMemoryAccess, 88, pageableMemoryAccess, 0)                                              \
  X(ConcurrentManagedAccess, 89, concurrentManagedAccess, 1)                                        \
  X(CooperativeLaunch, 95, cooperativeLaunch, 1)                                                    \
  X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin, __gpubmc_opt_in_shared_bytes)         \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor, 16)                                \
  X(MemoryPoolsSupported, 115, memoryPoolsSupported, 1)                                             \
  X(ClusterLaunch, 120, clusterLaunch, __gpubmc_capability >= 90 && !__gpubmc_is_hip)

#define __GPUBMC_ENUMERATOR(name, number, field, value) cudaDevAttr##name = number,
enum cudaDeviceAttr { __GPUBMC_DEVICE_ATTRIBUTES(__GPUBMC_ENUMERATOR) };

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, memPitch,
      textureAlignment;
  int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor, l2CacheSize;
  int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
  int clockRate, memoryClockRate, memoryBusWidth, computeMode, integrated, asyncEngineCount, deviceOverlap;
  int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess, concurrentKernels, cooperativeLaunch;
  int pciBusID, pciDeviceID, pciDomainID, ECCEnabled, kernelExecTimeoutEnabled, streamPrioritiesSupported;
  int hostNativeAtomicSupported, pageableMemoryAccess, memoryPoolsSupported, clusterLaunch;
};

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, maxDynamicSharedSizeBytes;
  int clusterDimMustBeSet, requiredClusterWidth, requiredClusterHeight, requiredClusterDepth;
  int nonPortableClusterSizeAllowed, ptxVersion, binaryVersion;
};

struct cudaPointerAttributes {
  enum cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
};

typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct CUgraph_st* cudaGraph_t;
typedef struct CUgraphExec_st* cudaGraphExec_t;
typedef struct CUgraphNode_st* cudaGraphNode_t;
typedef struct CUmemPoolHandle_st* cudaMemPool_t;
typedef struct CUfunc_st* cudaFunction_t;
typedef struct CUkern_st* cudaKernel_t;
typedef void (*cudaHostFn_t)(void*);
typedef void (*cudaStreamCallback_t)(cudaStream_t, cudaError_t, void*);

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
static const unsigned cudaStreamDefault = 0, cudaStreamNonBlocking = 1;
static const unsigned cudaEventDefault = 0, cudaEventBlockingSync = 1, cudaEventDisableTiming = 2;
static const unsigned cudaHostAllocDefault = 0, cudaHostAllocPortable = 1, cudaHostAllocMapped = 2,
                      cudaHostAllocWriteCombined = 4;
static const unsigned cudaHostRegisterDefault = 0, cudaHostRegisterPortable = 1, cudaHostRegisterMapped = 2,
                      cudaHostRegisterReadOnly = 8;
static const unsigned cudaOccupancyDefault = 0, cudaOccupancyDisableCachingOverride = 1;
static const unsigned cudaMemAttachGlobal = 1, cudaMemAttachHost = 2, cudaMemAttachSingle = 4;
static const unsigned cudaDeviceScheduleAuto = 0, cudaDeviceScheduleSpin = 1, cudaDeviceScheduleYield = 2;
static const unsigned cudaDeviceScheduleBlockingSync = 4, cudaDeviceBlockingSync = 4, cudaDeviceMapHost = 8;
static const int cudaCpuDeviceId = -1, cudaInvalidDeviceId = -2, cudaSharedmemCarveoutMaxShared = 100;

// Of the runtime's calls that give a function of the driver.
enum cudaDriverEntryPointQueryResult {
  cudaDriverEntryPointSuccess,
  cudaDriverEntryPointSymbolNotFound,
  cudaDriverEntryPointVersionNotSufficent
};
enum cudaGetDriverEntryPointFlags { cudaEnableDefault, cudaEnableLegacyStream, cudaEnablePerThreadDefaultStream };

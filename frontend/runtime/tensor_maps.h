// The driver's calls that make a tensor map, and what one holds here.
#pragma once

#include "bulk_copies.h"
#include "gpubmc/cuda_driver_types.h"
#include "gpubmc/cuda_host_types.h"

enum { kMostDimensions = 5, kMapAlignment = 64, kMostBoxExtent = 256, kMostElementStride = 8, kMapMark = 0x7e45a7 };

// In whole words, as a program copies it. A dimension that the tensor lacks has one element.
typedef struct {
  char* address;
  Word extents[kMostDimensions];
  Word pitches[kMostDimensions - 1];  // in bytes, from the second dimension on
  Word boxes[kMostDimensions];        // how many elements a copy moves, and in the high half how far apart they are
  Word format;                        // a byte each for these fields, and then kMapMark
} TensorMap;
enum { kRankField, kTypeField, kSwizzleField, kFillField, kMarkField };
_Static_assert(sizeof(TensorMap) == sizeof(CUtensorMap), "it lies in one");

static unsigned field_of(Word format, int field) { return (unsigned char)(format >> 8 * field); }
static bool is_made(Word format) { return format >> 8 * kMarkField == kMapMark; }

static unsigned size_of_element(unsigned type) {
  switch (type) {
    case CU_TENSOR_MAP_DATA_TYPE_UINT8: return 1;
    case CU_TENSOR_MAP_DATA_TYPE_UINT16:
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT16:
    case CU_TENSOR_MAP_DATA_TYPE_BFLOAT16: return 2;
    case CU_TENSOR_MAP_DATA_TYPE_UINT64:
    case CU_TENSOR_MAP_DATA_TYPE_INT64:
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT64: return 8;
    default: return 4;
  }
}

static bool is_valid_dimension(unsigned at, const cuuint64_t* extents, const cuuint64_t* pitches, const cuuint32_t* box,
                               const cuuint32_t* steps) {
  if (extents[at] - 1 >= 1UL << 32 || box[at] - 1 >= kMostBoxExtent || steps[at] - 1 >= kMostElementStride)
    return false;
  return at == 0 || (pitches[at - 1] % kChunk == 0 && pitches[at - 1] < 1UL << 40);
}

// A map that could not be made is marked, so that a copy by it is found.
static CUresult spoil(TensorMap* map) {
  if (map != NULL) map->format = 0;
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTensorMapEncodeTiled(TensorMap* map, unsigned type, unsigned rank, void* address, const cuuint64_t* extents,
                                const cuuint64_t* pitches, const cuuint32_t* box, const cuuint32_t* steps,
                                unsigned interleave, unsigned swizzle, unsigned promotion, unsigned fill) {
  if (map == NULL || !is_aligned_to(map, kMapAlignment) || !is_aligned_to(address, kChunk) ||
      rank - 1 >= kMostDimensions || type > CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B ||
      interleave > CU_TENSOR_MAP_INTERLEAVE_32B || swizzle > CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B ||
      promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B || fill > (type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16))
    return spoil(map);
  if (type > CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ) __gpubmc_unsupported("a tensor map of packed elements");
  if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) __gpubmc_unsupported("an interleaved tensor map");
  if (swizzle > CU_TENSOR_MAP_SWIZZLE_128B) __gpubmc_unsupported("a swizzle of pieces wider than 16 bytes");
  for (unsigned at = 0; at < rank; ++at) {
    if (!is_valid_dimension(at, extents, pitches, box, steps)) return spoil(map);
  }
  const unsigned row_bytes = box[0] * size_of_element(type);
  if (row_bytes % kChunk != 0 || (swizzle != 0 && row_bytes > kChunk << swizzle)) return spoil(map);
  if (swizzle != 0 && row_bytes < kChunk << swizzle) __gpubmc_unsupported("a box that is narrower than its swizzle");
  if (type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ)
    __gpubmc_assumes("a tensor map of type TFLOAT32 or FTZ, if there is one, copies values without rounding them");

  map->address = address;
  for (unsigned at = 0; at < kMostDimensions; ++at) {
    const Word step = at > 0 && at < rank ? steps[at] : 1;
    map->extents[at] = at < rank ? extents[at] : 1;
    map->boxes[at] = (at < rank ? (box[at] + step - 1) / step : 1) | step << 32;
    if (at > 0) map->pitches[at - 1] = at < rank ? pitches[at - 1] : 0;
  }
  map->format = rank << 8 * kRankField | type << 8 * kTypeField | swizzle << 8 * kSwizzleField |
                fill << 8 * kFillField | (Word)kMapMark << 8 * kMarkField;
  return CUDA_SUCCESS;
}

CUresult cuTensorMapEncodeIm2col(void) { __gpubmc_unsupported("a tensor map for im2col"); }

CUresult cuTensorMapReplaceAddress(TensorMap* map, void* address) {
  if (map == NULL || !is_aligned_to(map, kMapAlignment) || !is_aligned_to(address, kChunk))
    return CUDA_ERROR_INVALID_VALUE;
  return map->address = address, CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) { return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

CUresult cuGetErrorString(CUresult error, const char** text) {
  return *text = error == CUDA_SUCCESS ? "no error" : "error", CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  return *name = error == CUDA_SUCCESS ? "CUDA_SUCCESS" : "CUDA_ERROR", CUDA_SUCCESS;
}

static bool is_named(const char* name, const char* known) {
  for (; *name == *known; ++name, ++known) {
    if (*name == 0) return true;
  }
  return false;
}

static void* driver_function(const char* name) {
  if (is_named(name, "cuTensorMapEncodeTiled")) return cuTensorMapEncodeTiled;
  if (is_named(name, "cuTensorMapReplaceAddress")) return cuTensorMapReplaceAddress;
  __gpubmc_unsupported("a function of the driver that is not for tiled tensor maps");
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult* result) {
  *function = driver_function(name);
  if (result != NULL) *result = cudaDriverEntryPointSuccess;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags, enum cudaDriverEntryPointQueryResult* result) {
  enum { kFirstWithTensorMaps = 12000 };
  if (version < kFirstWithTensorMaps) __gpubmc_unsupported("a function of a driver before CUDA 12");
  return cudaGetDriverEntryPoint(name, function, flags, result);
}

// CUDA's arrays, textures and surfaces. runtime/cuda_arrays.h defines the host's functions, and runtime/images.h the
// accesses.
#pragma once
#pragma clang system_header

#include "cuda_texture_types.h"

typedef unsigned __gpubmc_texel_bits __attribute__((vector_size(16)));

extern "C" {
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind);
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc*, cudaArray_const_t);
cudaError_t cudaMallocArray(cudaArray_t*, const cudaChannelFormatDesc*, size_t width, size_t height = 0,
                            unsigned flags = 0);
cudaError_t cudaMalloc3DArray(cudaArray_t*, const cudaChannelFormatDesc*, cudaExtent, unsigned flags = 0);
cudaError_t cudaMalloc3D(cudaPitchedPtr*, cudaExtent);
cudaError_t cudaFreeArray(cudaArray_t);
cudaError_t cudaMemcpy2DToArray(cudaArray_t, size_t byte, size_t row, const void*, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t, size_t byte, size_t row, const void*, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpy2DFromArray(void*, size_t pitch, cudaArray_const_t, size_t byte, size_t row, size_t width,
                                  size_t height, cudaMemcpyKind);
cudaError_t cudaMemcpy2DFromArrayAsync(void*, size_t pitch, cudaArray_const_t, size_t byte, size_t row, size_t width,
                                       size_t height, cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemcpyToArray(cudaArray_t, size_t byte, size_t row, const void*, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyFromArray(void*, cudaArray_const_t, size_t byte, size_t row, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms*), cudaMemcpy3DAsync(const cudaMemcpy3DParms*, cudaStream_t = 0);
cudaError_t cudaCreateTextureObject(cudaTextureObject_t*, const cudaResourceDesc*, const cudaTextureDesc*,
                                    const cudaResourceViewDesc*);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t*, const cudaResourceDesc*);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t), cudaDestroySurfaceObject(cudaSurfaceObject_t);

__device__ __gpubmc_texel_bits __gpubmc_fetch_texture(const void*, int x, int lanes, int lane_bytes);
__device__ __gpubmc_texel_bits __gpubmc_sample_texture(const void*, int axes, float, float, float, int layer, int lanes,
                                                       int lane_bytes);
__device__ void* __gpubmc_surface_at(const void*, int boundary, int byte, int y, int z, int bytes);
}

inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* memory, size_t pitch, size_t width, size_t height) {
  return {memory, pitch, width, height};
}

template <class T, bool = __is_class(T)>
struct __gpubmc_channels {
  typedef T Lane;
  static constexpr int kCount = 1, kBytes = sizeof(T);
};
template <class T>
struct __gpubmc_channels<T, true> {
  typedef decltype(T::x) Lane;
  static constexpr int kCount = sizeof(T) / sizeof(Lane), kBytes = sizeof(Lane);
};

template <class T, class Channels = __gpubmc_channels<T>, class Lane = typename Channels::Lane>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  constexpr int bits = 8 * Channels::kBytes, count = Channels::kCount;
  if (bits > 32 || count == 3) return {0, 0, 0, 0, cudaChannelFormatKindNone};
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0,
          __is_floating_point(Lane) ? cudaChannelFormatKindFloat
          : __is_signed(Lane)       ? cudaChannelFormatKindSigned
                                    : cudaChannelFormatKindUnsigned};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return {16, 16, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return {16, 16, 16, 16, cudaChannelFormatKindFloat}; }

template <class T, class Channels = __gpubmc_channels<T>, class Lane = typename Channels::Lane>
__device__ T __gpubmc_texel(__gpubmc_texel_bits lanes) {
  static_assert(Channels::kBytes <= 4 && Channels::kCount != 3, "a texture has 1, 2 or 4 channels of at most 32 bits");
  const auto lane = [](unsigned bits) -> Lane {
    if constexpr (__is_floating_point(Lane)) return __builtin_bit_cast(float, bits);
    return bits;
  };
  if constexpr (Channels::kCount == 1) return {lane(lanes[0])};
  if constexpr (Channels::kCount == 2) return {lane(lanes[0]), lane(lanes[1])};
  if constexpr (Channels::kCount == 4) return {lane(lanes[0]), lane(lanes[1]), lane(lanes[2]), lane(lanes[3])};
}

#define __GPUBMC_LIST(...) __VA_ARGS__
// Each gives its result, or stores it.
#define __GPUBMC_TEXTURE(name, parameters, function, ...)                                                         \
  template <class T, class Channels = __gpubmc_channels<T>>                                                       \
  __device__ void name(T* result, cudaTextureObject_t texture, __GPUBMC_LIST parameters) {                        \
    *result = __gpubmc_texel<T>(function((const void*)texture, __VA_ARGS__, Channels::kCount, Channels::kBytes)); \
  }                                                                                                               \
  template <class T, class Channels = __gpubmc_channels<T>>                                                       \
  __device__ T name(cudaTextureObject_t texture, __GPUBMC_LIST parameters) {                                      \
    return __gpubmc_texel<T>(function((const void*)texture, __VA_ARGS__, Channels::kCount, Channels::kBytes));    \
  }
__GPUBMC_TEXTURE(tex1Dfetch, (int x), __gpubmc_fetch_texture, x)
__GPUBMC_TEXTURE(tex1D, (float x), __gpubmc_sample_texture, 1, x, 0, 0, 0)
__GPUBMC_TEXTURE(tex2D, (float x, float y), __gpubmc_sample_texture, 2, x, y, 0, 0)
__GPUBMC_TEXTURE(tex3D, (float x, float y, float z), __gpubmc_sample_texture, 3, x, y, z, 0)
__GPUBMC_TEXTURE(tex1DLayered, (float x, int layer), __gpubmc_sample_texture, 1, x, 0, 0, layer)
__GPUBMC_TEXTURE(tex2DLayered, (float x, float y, int layer), __gpubmc_sample_texture, 2, x, y, 0, layer)

// A surface is read through the same cache as a texture, which no write of the launch updates.
template <class T>
__device__ T __gpubmc_read_surface(const void* element) {
  if (element == nullptr) return T();
  return *static_cast<const T*>(__gpubmc_qualified(element, __GPUBMC_IN_GLOBAL | __GPUBMC_NON_COHERENT, 1));
}

#define __GPUBMC_SURFACE(name, parameters, ...)                                                                  \
  template <class T>                                                                                             \
  __device__ T name##read(cudaSurfaceObject_t surface, __GPUBMC_LIST parameters,                                 \
                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                                 \
    return __gpubmc_read_surface<T>(__gpubmc_surface_at((const void*)surface, mode, __VA_ARGS__, sizeof(T)));    \
  }                                                                                                              \
  template <class T>                                                                                             \
  __device__ void name##read(T* result, cudaSurfaceObject_t surface, __GPUBMC_LIST parameters,                   \
                             cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                              \
    *result = __gpubmc_read_surface<T>(__gpubmc_surface_at((const void*)surface, mode, __VA_ARGS__, sizeof(T))); \
  }                                                                                                              \
  template <class T>                                                                                             \
  __device__ void name##write(T value, cudaSurfaceObject_t surface, __GPUBMC_LIST parameters,                    \
                              cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                             \
    if (void* element = __gpubmc_surface_at((const void*)surface, mode, __VA_ARGS__, sizeof(T)))                 \
      *static_cast<T*>(element) = value;                                                                         \
  }
__GPUBMC_SURFACE(surf1D, (int x), x, 0, 0)
__GPUBMC_SURFACE(surf2D, (int x, int y), x, y, 0)
__GPUBMC_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__GPUBMC_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__GPUBMC_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)

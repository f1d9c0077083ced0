// CUDA's arrays, copies in three dimensions, and the making of texture and surface objects.
#pragma once

#include "cuda_transfers.h"
#include "gpubmc/cuda_texture_types.h"
#include "images.h"

typedef struct cudaChannelFormatDesc Format;

// Its rows follow each other without a gap.
struct cudaArray {
  Image image;
  Format format;
  unsigned flags;
};

Format cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind) {
  return (Format){x, y, z, w, kind};
}

cudaError_t cudaGetChannelDesc(Format* format, cudaArray_const_t array) { return *format = array->format, cudaSuccess; }

static long texel_bytes(const Image* image) { return image->channels * image->channel_bytes; }

// False unless it has 1, 2 or 4 equal channels of 8, 16 or 32 bits.
static bool take_format(Image* image, const Format* format) {
  const int bits = format->x;
  image->channels = format->y == 0 ? 1 : format->z == 0 ? 2 : 4;
  image->channel_bytes = bits / 8;
  image->channel_kind = format->f;
  image->bounded_axes = 7;
  return (bits == 32 || bits == 16 || (bits == 8 && format->f != cudaChannelFormatKindFloat)) &&
         format->f < cudaChannelFormatKindNone && format->y == (image->channels > 1 ? bits : 0) &&
         format->z == (image->channels > 2 ? bits : 0) && format->w == format->z;
}

static void set_size(Image* image, size_t width, size_t height, size_t depth) {
  image->size[0] = (int)width, image->size[1] = height ? (int)height : 1, image->size[2] = depth ? (int)depth : 1;
}

cudaError_t cudaMalloc3DArray(cudaArray_t* result, const Format* format, struct cudaExtent extent, unsigned flags) {
  if (flags & ~(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayTextureGather))
    __gpubmc_unsupported("an array that is a cube map or is sparse");
  cudaArray_t array = allocate_state(sizeof *array);
  Image* image = &array->image;
  if (!take_format(image, format) || extent.width == 0 || (extent.width | extent.height | extent.depth) >> 20 != 0)
    return refuse(cudaErrorInvalidValue);
  set_size(image, extent.width, extent.height, extent.depth);
  image->pitch = image->size[0] * texel_bytes(image);
  array->format = *format;
  array->flags = flags;
  *result = array;
  return cudaMalloc((void**)&image->texels, image->pitch * image->size[1] * image->size[2]);
}

cudaError_t cudaMallocArray(cudaArray_t* result, const Format* format, size_t width, size_t height, unsigned flags) {
  return cudaMalloc3DArray(result, format, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr* result, struct cudaExtent extent) {
  result->xsize = extent.width, result->ysize = extent.height;
  return cudaMallocPitch(&result->ptr, &result->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  if (array == NULL) return cudaSuccess;
  const cudaError_t error = cudaFree(array->image.texels);
  return __gpubmc_free(array, __GPUBMC_BY_RUNTIME), error;
}

// Null unless the box lies in the array. The first coordinate and the width count bytes.
static char* box_in(cudaArray_const_t array, struct cudaPos at, struct cudaExtent box) {
  const Image* image = &array->image;
  const size_t pitch = image->pitch, rows = image->size[1], slices = image->size[2];
  const bool fits = at.x <= pitch && box.width <= pitch - at.x && at.y <= rows && box.height <= rows - at.y &&
                    at.z <= slices && box.depth <= slices - at.z;
  return fits ? image->texels + at.x + (at.y + at.z * rows) * pitch : NULL;
}

#define ROWS_OF_ARRAY(rows)                                                                          \
  char* rows = box_in(array, (struct cudaPos){byte, row, 0}, (struct cudaExtent){width, height, 1}); \
  if (rows == NULL) return refuse(cudaErrorInvalidValue)

cudaError_t cudaMemcpy2DToArray(cudaArray_t array, size_t byte, size_t row, const void* from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
  ROWS_OF_ARRAY(to);
  return cudaMemcpy2D(to, array->image.pitch, from, pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t array, size_t byte, size_t row, const void* from, size_t pitch,
                                     size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
  ROWS_OF_ARRAY(to);
  return cudaMemcpy2DAsync(to, array->image.pitch, from, pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t array, size_t byte, size_t row,
                                  size_t width, size_t height, enum cudaMemcpyKind kind) {
  ROWS_OF_ARRAY(from);
  return cudaMemcpy2D(to, pitch, from, array->image.pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t array, size_t byte, size_t row,
                                       size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
  ROWS_OF_ARRAY(from);
  return cudaMemcpy2DAsync(to, pitch, from, array->image.pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t array, size_t byte, size_t row, const void* from, size_t size,
                              enum cudaMemcpyKind kind) {
  return cudaMemcpy(array->image.texels + row * array->image.pitch + byte, from, size, kind);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t array, size_t byte, size_t row, size_t size,
                                enum cudaMemcpyKind kind) {
  return cudaMemcpy(to, array->image.texels + row * array->image.pitch + byte, size, kind);
}

// One side of a copy, from its first byte on. That is null if the side is not valid.
static struct cudaPitchedPtr side_of(cudaArray_t array, struct cudaPitchedPtr memory, struct cudaPos at,
                                     struct cudaExtent box) {
  if ((array == NULL) == (memory.ptr == NULL)) return (struct cudaPitchedPtr){NULL};
  if (array == NULL) return memory.ptr += at.x + (at.y + at.z * memory.ysize) * memory.pitch, memory;
  at.x *= texel_bytes(&array->image);
  return (struct cudaPitchedPtr){box_in(array, at, box), array->image.pitch, 0, array->image.size[1]};
}

static cudaError_t copy_slices(const struct cudaMemcpy3DParms* copy, bool is_async, cudaStream_t stream) {
  const cudaArray_t array = copy->srcArray != NULL ? copy->srcArray : copy->dstArray;
  struct cudaExtent box = copy->extent;
  if (array != NULL) box.width *= texel_bytes(&array->image);
  const struct cudaPitchedPtr to = side_of(copy->dstArray, copy->dstPtr, copy->dstPos, box);
  const struct cudaPitchedPtr from = side_of(copy->srcArray, copy->srcPtr, copy->srcPos, box);
  if (to.ptr == NULL || from.ptr == NULL) return refuse(cudaErrorInvalidValue);
  cudaError_t error = cudaSuccess;
  for (size_t z = 0; z < box.depth && error == cudaSuccess; ++z) {
    char *target = to.ptr + z * to.ysize * to.pitch, *source = from.ptr + z * from.ysize * from.pitch;
    error = is_async
                ? cudaMemcpy2DAsync(target, to.pitch, source, from.pitch, box.width, box.height, copy->kind, stream)
                : cudaMemcpy2D(target, to.pitch, source, from.pitch, box.width, box.height, copy->kind);
  }
  return error;
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms* copy) { return copy_slices(copy, false, NULL); }
cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return copy_slices(copy, true, stream);
}

static bool take_resource(Image* image, const struct cudaResourceDesc* resource) {
  if (resource->resType == cudaResourceTypeMipmappedArray) __gpubmc_unsupported("a mipmapped array");
  if (resource->resType == cudaResourceTypeArray) return *image = resource->res.array.array->image, true;
  // The two kinds of linear memory begin alike.
  if (!take_format(image, &resource->res.linear.desc)) return false;
  image->texels = resource->res.linear.devPtr;
  if (resource->resType == cudaResourceTypeLinear) {
    set_size(image, resource->res.linear.sizeInBytes / texel_bytes(image), 1, 1);
  } else {
    set_size(image, resource->res.pitch2D.width, resource->res.pitch2D.height, 1);
    image->pitch = resource->res.pitch2D.pitchInBytes;
    if (image->pitch < image->size[0] * texel_bytes(image)) return false;
  }
  return image->size[0] > 0 && type_of(image->texels) != cudaMemoryTypeUnregistered;
}

// Without normalised coordinates, wrapping and mirroring clamp.
static unsigned mode_of(const struct cudaTextureDesc* texture, int axis) {
  const enum cudaTextureAddressMode mode = texture->addressMode[axis];
  if (mode == cudaAddressModeBorder) return on_axis(axis, kBorder);
  if (mode == cudaAddressModeClamp || !texture->normalizedCoords) return on_axis(axis, kEdge);
  return on_axis(axis, mode == cudaAddressModeWrap ? kRepeat : kMirror);
}

cudaError_t cudaCreateTextureObject(Image** handle, const struct cudaResourceDesc* resource,
                                    const struct cudaTextureDesc* texture, const struct cudaResourceViewDesc* view) {
  if (view != NULL || texture->sRGB) __gpubmc_unsupported("a texture with a view or in sRGB");
  Image* image = allocate_state(sizeof *image);
  if (!take_resource(image, resource)) return refuse(cudaErrorInvalidValue);
  const bool is_float = image->channel_kind == __GPUBMC_FLOAT_CHANNEL;
  image->reads_fractions = texture->readMode == cudaReadModeNormalizedFloat && !is_float && image->channel_bytes < 4;
  if (resource->resType != cudaResourceTypeLinear) {
    const bool is_linear = texture->filterMode == cudaFilterModeLinear;
    if (is_linear && !is_float && !image->reads_fractions) return refuse(cudaErrorInvalidValue);
    image->sampler = (texture->normalizedCoords ? kNormalised : 0) | (is_linear ? kLinear : 0);
    for (int axis = 0; axis < 3; ++axis) image->sampler |= mode_of(texture, axis);
    for (int channel = 0; channel < 4; ++channel) {
      if (texture->borderColor[channel] != 0) __gpubmc_unsupported("a texture whose border is not zero");
    }
  } else {
    image->sampler = on_all_axes(kEdge);
  }
  return *handle = image, cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(Image** handle, const struct cudaResourceDesc* resource) {
  if (resource->resType != cudaResourceTypeArray || (resource->res.array.array->flags & cudaArraySurfaceLoadStore) == 0)
    return refuse(cudaErrorInvalidValue);
  Image* image = allocate_state(sizeof *image);
  *image = resource->res.array.array->image;
  return *handle = image, cudaSuccess;
}

// Neither waits for the kernels that use the object.
cudaError_t cudaDestroyTextureObject(Image* image) {
  if (image != NULL) __gpubmc_free(image, __GPUBMC_BY_RUNTIME);
  return cudaSuccess;
}
cudaError_t cudaDestroySurfaceObject(Image* image) { return cudaDestroyTextureObject(image); }

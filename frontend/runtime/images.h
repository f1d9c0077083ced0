// The accesses of textures, surfaces and OpenCL's images: from coordinates to texels, and from those to values.
#pragma once

#include "agents.h"
#include "gpubmc/image_layout.h"

typedef struct __gpubmc_image Image;
typedef unsigned Texel __attribute__((vector_size(16)));
typedef float FloatTexel __attribute__((vector_size(16)));

// A sampler has OpenCL's bits for its coordinates and its filter, and from bit 8 on a mode for each axis.
enum { kNormalised = 1, kLinear = 0x20 };
enum { kInvalid, kEdge, kBorder, kRepeat, kMirror };  // what lies outside

static unsigned on_axis(int axis, unsigned mode) { return mode << (8 + 4 * axis); }
static unsigned on_all_axes(unsigned mode) { return on_axis(0, mode) | on_axis(1, mode) | on_axis(2, mode); }

// Only an object that `main` made has a format and a sampler of its own.
static bool has_formats(void) { return __gpubmc_refers_to("cudaCreateTextureObject"); }

static const long kInBorder = -__LONG_MAX__, kOutside = -__LONG_MAX__ - 1;

static long confine(const Image* image, unsigned sampler, int axis, long at, long size) {
  const unsigned mode = sampler >> (8 + 4 * axis) & 7;
  if ((image->bounded_axes >> axis & 1) == 0)
    return mode == kEdge && at < 0 ? 0 : mode == kBorder && at < 0 ? kInBorder : at;
  if (mode == kEdge) return at < 0 ? 0 : at >= size ? size - 1 : at;
  if (mode == kRepeat) return (at % size + size) % size;
  if (mode == kMirror) {
    const long folded = (at % (2 * size) + 2 * size) % (2 * size);
    return folded < size ? folded : 2 * size - 1 - folded;
  }
  return at >= 0 && at < size ? at : mode == kBorder ? kInBorder : kOutside;
}

// In bytes. `x` counts elements of that many bytes. Rows and slices of no known size lie far apart.
static OUT_OF_LINE long texel_offset(const Image* image, unsigned sampler, long x, long y, long z, long bytes) {
  const long texel = image->channels != 0 ? image->channels * image->channel_bytes : bytes;
  const long row = (image->bounded_axes & 1) != 0 ? image->size[0] * texel : 1L << 20;
  const long pitch = image->pitch != 0 ? image->pitch : row;
  const long rows = (image->bounded_axes & 2) != 0 ? image->size[1] : 1L << 16;
  x = confine(image, sampler, 0, x, row / bytes);
  y = confine(image, sampler, 1, y, rows);
  z = confine(image, sampler, 2, z, (image->bounded_axes & 4) != 0 ? image->size[2] : 1);
  if (x == kOutside || y == kOutside || z == kOutside) return kOutside;
  return x == kInBorder || y == kInBorder || z == kInBorder ? kInBorder : x * bytes + (y + z * rows) * pitch;
}

// Null in the border, which reads as zero.
static char* texel_at(const Image* image, unsigned sampler, int x, int y, int z, long bytes) {
  const long offset = texel_offset(image, sampler, x, y, z, bytes);
  if (offset == kOutside) __gpubmc_misuse("the coordinates lie outside the image or surface");
  return offset == kInBorder ? NULL : image->texels + offset;
}

typedef struct {
  int lanes, lane_bytes;  // of the result
  bool is_coherent;
} TexelRequest;

static unsigned bits_of_float(float value) { return __builtin_bit_cast(unsigned, value); }

static OUT_OF_LINE unsigned widen_channel(const Image* image, unsigned bits) {
  if (image->channel_kind == __GPUBMC_FLOAT_CHANNEL)
    return bits_of_float(__builtin_bit_cast(_Float16, (unsigned short)bits));
  const int width = 8 * image->channel_bytes, is_signed = image->channel_kind == __GPUBMC_SIGNED_CHANNEL;
  const int value = is_signed ? (int)(bits << (32 - width)) >> (32 - width) : (int)bits;
  const int largest = (1 << (width - is_signed)) - 1;
  if (!image->reads_fractions) return value;
  return bits_of_float((float)(value < -largest ? -largest : value) / (float)largest);
}

static unsigned read_channel(const Image* image, const char* texel, int lane, TexelRequest request) {
  if (lane >= request.lanes) return 0;
  if (has_formats() && lane >= image->channels) return __VERIFIER_nondet_uint();
  const int bytes = has_formats() ? image->channel_bytes : request.lane_bytes;
  const void* channel = texel + lane * bytes;
  if (!request.is_coherent) channel = __gpubmc_qualified(channel, __GPUBMC_IN_GLOBAL | __GPUBMC_NON_COHERENT, 1);
  if (bytes == 4) return *(const unsigned*)channel;
  const unsigned bits = bytes == 2 ? *(const unsigned short*)channel : *(const unsigned char*)channel;
  return has_formats() ? widen_channel(image, bits) : bits;
}

static Texel read_texel(const Image* image, unsigned sampler, int x, int y, int z, TexelRequest request) {
  const long bytes = has_formats() ? image->channels * image->channel_bytes : request.lanes * request.lane_bytes;
  const char* texel = texel_at(image, sampler, x, y, z, bytes);
  if (texel == NULL) return (Texel){0};
  return (Texel){read_channel(image, texel, 0, request), read_channel(image, texel, 1, request),
                 read_channel(image, texel, 2, request), read_channel(image, texel, 3, request)};
}

typedef struct {
  int first;
  float weight;  // of the next texel
} Span;

static Span span_of(const Image* image, unsigned sampler, int axis, int axes, float at) {
  if (axis >= axes) return (Span){0, 0};
  if (sampler & kNormalised) at *= (float)image->size[axis];
  if ((sampler & kLinear) == 0) return (Span){(int)__builtin_floorf(at), 0};
  const float first = __builtin_floorf(at - 0.5f);
  return (Span){(int)first, at - 0.5f - first};
}

// Layers lie along the third axis. A texel of no weight is not read.
static Texel sample(const Image* image, unsigned sampler, int axes, float u, float v, float w, int layer,
                    TexelRequest request) {
  const Span x = span_of(image, sampler, 0, axes, u), y = span_of(image, sampler, 1, axes, v);
  Span z = span_of(image, sampler, 2, axes, w);
  if (axes < 3) z.first = layer, sampler = (sampler & ~on_axis(2, 7)) | on_axis(2, kEdge);
  if ((sampler & kLinear) == 0) return read_texel(image, sampler, x.first, y.first, z.first, request);
  __gpubmc_assumes("a linear filter has exact weights, where a GPU may round them to 8 bits");
  FloatTexel sum = {0};
  for (int corner = 0; corner < 1 << axes; ++corner) {
    const int i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
    const float weight = (i ? x.weight : 1 - x.weight) * (j ? y.weight : 1 - y.weight) * (k ? z.weight : 1 - z.weight);
    if (weight != 0)
      sum += weight * (FloatTexel)read_texel(image, sampler, x.first + i, y.first + j, z.first + k, request);
  }
  return (Texel)sum;
}

// gpubmc/cuda_textures.h calls these three.

Texel __gpubmc_fetch_texture(const Image* image, int x, int lanes, int lane_bytes) {
  return read_texel(image, on_all_axes(kBorder), x, 0, 0, (TexelRequest){lanes, lane_bytes});
}

Texel __gpubmc_sample_texture(const Image* image, int axes, float u, float v, float w, int layer, int lanes,
                              int lane_bytes) {
  const unsigned sampler = has_formats() ? image->sampler : on_all_axes(kEdge);
  return sample(image, sampler, axes, u, v, w, layer, (TexelRequest){lanes, lane_bytes});
}

// `boundary` is a cudaSurfaceBoundaryMode.
char* __gpubmc_surface_at(const Image* image, int boundary, int byte, int y, int z, int bytes) {
  if (byte % bytes != 0) __gpubmc_misuse("a surface's first coordinate counts bytes, and is no multiple of the size");
  return texel_at(image,
                  on_all_axes(boundary == 0   ? kBorder
                              : boundary == 1 ? kEdge
                                              : kInvalid),
                  byte / bytes, y, z, bytes);
}

// passes/opencl_images.cpp calls the rest. A texel is four channels of 32 bits.

static unsigned opencl_sampler(unsigned sampler) { return (sampler & 0xff) | on_all_axes(sampler >> 1 & 7); }

Texel __gpubmc_read_image(const Image* image, unsigned sampler, int axes, int x, int y, int z, int is_coherent) {
  sampler = opencl_sampler(sampler);
  if (axes < 3 && sampler != 0) sampler = (sampler & ~on_axis(2, 7)) | on_axis(2, kEdge);
  return read_texel(image, sampler, x, y, z, (TexelRequest){4, 4, is_coherent});
}

Texel __gpubmc_sample_image(const Image* image, unsigned sampler, int axes, float u, float v, float w) {
  return sample(image, opencl_sampler(sampler), axes, u, v, w, axes < 3 ? (int)__builtin_rintf(w) : 0,
                (TexelRequest){4, 4});
}

void __gpubmc_write_image(const Image* image, int x, int y, int z, Texel value) {
  unsigned* texel = (unsigned*)texel_at(image, on_all_axes(kInvalid), x, y, z, sizeof value);
  texel[0] = value[0], texel[1] = value[1], texel[2] = value[2], texel[3] = value[3];
}

int __gpubmc_image_size(const Image* image, int axis) { return image->size[axis]; }

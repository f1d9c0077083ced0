// What the handle of a texture, a surface or an OpenCL image points to. It is C, so that the runtime can share it.
#pragma once

enum { __GPUBMC_SIGNED_CHANNEL, __GPUBMC_UNSIGNED_CHANNEL, __GPUBMC_FLOAT_CHANNEL };

struct __gpubmc_image {
  char* texels;
  int size[3];       // in texels; layers lie along the third axis
  int bounded_axes;  // a bit for each whose size confines the coordinates
  // The rest is zero in an argument that the command line makes, whose texels have the type that they are read as.
  long pitch;
  int channels, channel_bytes, channel_kind;
  int reads_fractions;  // of the largest value, in place of integers
  unsigned sampler;
};

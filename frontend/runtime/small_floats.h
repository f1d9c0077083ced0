// Conversions to and from the 8-bit formats and tf32, for the headers and for inline PTX. None of them branches, so
// the solver is spared a value that only passes through.
#pragma once

#include "base.h"

typedef unsigned long Bits;

static Bits pick(bool condition, Bits a, Bits b) { return (a & -(Bits)condition) | (b & ~-(Bits)condition); }

static unsigned fraction_bits(int format) { return 3 - (format & __GPUBMC_E5M2); }
static int bias_of(int format) { return 7 + 8 * (format & __GPUBMC_E5M2) + (format >= __GPUBMC_FNUZ); }
static Bits largest_of(int format) {
  return pick(format >= __GPUBMC_FNUZ, 0x7f, pick(format == __GPUBMC_E5M2, 0x7b, 0x7e));
}

static const Bits kDoubleFraction = (1UL << 52) - 1, kDoubleInfinity = 0x7ffUL << 52;

// To the nearest, and to the even one of two.
unsigned __gpubmc_to_fp8(double number, int format, bool saturates) {
  const Bits bits = __builtin_bit_cast(Bits, number), magnitude = bits << 1 >> 1;
  const int exponent = (int)(magnitude >> 52) - 1023 + bias_of(format), kept = __builtin_elementwise_max(exponent, 1);
  const unsigned dropped = __builtin_elementwise_min(52 - (int)fraction_bits(format) + kept - exponent, 62);
  const Bits significand = (magnitude & kDoubleFraction) | 1UL << 52;
  const Bits rounded = (significand + (1UL << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
  const Bits code = ((Bits)(kept - 1) << fraction_bits(format)) + rounded, largest = largest_of(format);
  // In every format, what follows the largest number stands for an overflow.
  const bool is_fnuz = format >= __GPUBMC_FNUZ;
  const Bits fitted =
      __builtin_elementwise_min(code, largest + (!saturates | (is_fnuz & (magnitude == kDoubleInfinity))));
  const Bits sign = pick(is_fnuz & (fitted == 0), 0, bits >> 63 << 7);
  return pick(magnitude > kDoubleInfinity, 0x7f + is_fnuz, sign | fitted);
}

float __gpubmc_from_fp8(unsigned code, int format) {
  const unsigned magnitude = code & 0x7f, width = fraction_bits(format), exponent = magnitude >> width;
  const unsigned significand = (magnitude & ((1 << width) - 1)) | (exponent != 0) << width;
  const unsigned top = 31 - __builtin_clz(significand | 1);
  const unsigned scale = __builtin_elementwise_max(exponent, 1U) + top + 127 - bias_of(format) - width;
  const Bits finite = pick(magnitude == 0, 0, scale << 23 | (significand << (23 - top) & 0x7fffff));
  const bool is_infinite = (format == __GPUBMC_E5M2) & (magnitude == 0x7c);
  const bool is_nan =
      pick(format >= __GPUBMC_FNUZ, (code & 0xff) == 0x80, (magnitude > largest_of(format)) & !is_infinite);
  const unsigned bits = pick(is_nan, 0x7fffffff, (code & 0x80) << 24 | pick(is_infinite, 0x7f800000, finite));
  return __builtin_bit_cast(float, bits);
}

// A power of two for the magnitude, towards zero or upwards.
unsigned __gpubmc_to_e8m0(double number, bool rounds_up, bool saturates) {
  const Bits magnitude = __builtin_bit_cast(Bits, number) << 1 >> 1;
  const int exponent = (int)((magnitude + pick(rounds_up, kDoubleFraction, 0)) >> 52) - 1023 + 127;
  const int largest = 0xff - (saturates | (!rounds_up & (magnitude < kDoubleInfinity)));
  return pick(magnitude > kDoubleInfinity, 0xff,
              __builtin_elementwise_min(__builtin_elementwise_max(exponent, 0), largest));
}

float __gpubmc_from_e8m0(unsigned code) {
  const unsigned bits = pick(code == 0xff, 0x7fffffff, pick(code == 0, 1 << 22, code << 23));
  return __builtin_bit_cast(float, bits);
}

// To the nearest: of two, the one further from zero or the even one.
unsigned __gpubmc_to_tf32(float number, bool ties_away) {
  const unsigned bits = __builtin_bit_cast(unsigned, number);
  const unsigned rounded = bits + 0xfff + (ties_away | (bits >> 13 & 1));
  return pick((bits & 0x7fffffff) > 0x7f800000, 0x7fffffff, rounded) & ~0x1fffU;
}

// gcc heeds the pragma in the main file too.
// gpubmc: --block 2 --kernel 'fill<1>' => verified
#pragma once

#include "includes_itself.cuh"

template <int Value>
__global__ void fill(int* out) {
  out[threadIdx.x] = Value;
}

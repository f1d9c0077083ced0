// While a product runs, the first thread overwrites every chunk of B's variable that the layout leaves out, or with
// TOUCH one that it has. The layouts are written here element by element.
// gpubmc: --arch sm_90a --block 128 -DMODE=0 -DTRANSPOSE=0 => verified
// gpubmc: --arch sm_90a --block 128 -DMODE=3 -DTRANSPOSE=0 => verified
// gpubmc: --arch sm_90a --block 128 -DMODE=2 -DTRANSPOSE=0 -DSTART=32 => verified
// gpubmc: --arch sm_90a --block 128 -DMODE=1 -DTRANSPOSE=0 -DSTART=96 => verified
// gpubmc: --arch sm_90a --block 128 -DMODE=0 -DTRANSPOSE=1 => verified
// gpubmc: --arch sm_90a --block 128 -DMODE=3 -DTRANSPOSE=1 => verified
// gpubmc: --arch sm_90a --block 128 -DMODE=1 -DTRANSPOSE=1 => verified
// gpubmc: --arch sm_90a --block 128 -DMODE=1 -DTRANSPOSE=0 -DSTART=96 -DTOUCH => data-race
// gpubmc: --arch sm_90a --block 128 -DMODE=3 -DTRANSPOSE=1 -DTOUCH => data-race
// gpubmc: --arch sm_90a --block 128 -DMODE=0 -DTRANSPOSE=0 -DSTART=2048 => invalid-access
// gpubmc: --arch sm_90a --block 64 -DMODE=0 -DTRANSPOSE=0 => barrier-divergence
// gpubmc: --arch sm_90a --block 128 -DMODE=0 -DTRANSPOSE=0 '-DSPARSE=".sp"' => error "`wgmma.mma_async.sp"
#include <stdint.h>

#ifndef START
#define START 0
#endif
#ifndef SPARSE
#define SPARSE
#endif

constexpr int kColumns = 24, kBytes = 3072, kLeading = MODE == 0 ? 256 : 512, kStride = 1024;
constexpr int kRow = MODE == 0 ? 16 : 256 >> MODE;

__device__ int chunk_of(int n, int k) {
  int at = START;
  if (!TRANSPOSE) {
    at += n / 8 * kStride + n % 8 * kRow + (MODE == 0 ? k / 8 * kLeading + k % 8 * 2 : k * 2);
  } else if (MODE == 0) {
    at += n / 8 * kStride + n % 8 * 2 + k / 8 * kLeading + k % 8 * kRow;
  } else {
    at += n * 2 / kRow * kLeading + n * 2 % kRow + k / 8 * kStride + k % 8 * kRow;
  }
  return at / 16 ^ at / 128 % (kRow / 16);
}

__global__ void product(uint32_t* out) {
  __shared__ __align__(1024) uint64_t b[kBytes / 8];
  const uint64_t descriptor = (__cvta_generic_to_shared(b) + START) >> 4 | kLeading >> 4 << 16 |
                              uint64_t{kStride} >> 4 << 32 | uint64_t{MODE} << 62;
  uint32_t d[6] = {};
  asm volatile("wgmma.fence.sync.aligned;");
  asm volatile("wgmma.mma_async" SPARSE
               ".sync.aligned.m64n24k16.f16.f16.f16 {%0, %1, %2, %3, %4, %5}, {%6, %6, %6, %6}, %7, 0, 1, 1, %8;"
               : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5])
               : "r"(0), "l"(descriptor), "n"(TRANSPOSE));
  asm volatile("wgmma.commit_group.sync.aligned;");
  if (threadIdx.x == 0) {
    bool is_read[2 * kBytes / 16] = {};
    for (int n = 0; n < kColumns; ++n) {
      for (int k = 0; k < 16; ++k) is_read[chunk_of(n, k)] = true;
    }
    for (int chunk = 0; chunk < kBytes / 16; ++chunk) {
      if (!is_read[chunk]) b[2 * chunk] = 0;
    }
#ifdef TOUCH
    b[2 * chunk_of(kColumns - 1, 15) + 1] = 0;
#endif
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;");
  out[threadIdx.x] = d[5];
}

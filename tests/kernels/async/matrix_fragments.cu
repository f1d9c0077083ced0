// ldmatrix, stmatrix and movmatrix put each element where PTX says, and mma needs the whole warp.
// gpubmc: --kernel load --block 32 -DCOUNT=1 => verified
// gpubmc: --kernel load --block 32 -DCOUNT=2 => verified
// gpubmc: --kernel load --block 32 -DCOUNT=4 => verified
// gpubmc: --kernel load --block 32 -DCOUNT=1 -DTRANSPOSES => verified
// gpubmc: --kernel load --block 32 -DCOUNT=4 -DTRANSPOSES => verified
// gpubmc: --kernel load --block 32 -DCOUNT=2 -DSKEW=8 => invalid-access
// gpubmc: --kernel load --block 32 -DUNORDERED => data-race
// gpubmc: --kernel load --block 31 => barrier-divergence
// gpubmc: --kernel store --block 32 -DCOUNT=1 => verified
// gpubmc: --kernel store --block 32 -DCOUNT=2 -DTRANSPOSES => verified
// gpubmc: --kernel store --block 32 -DCOUNT=4 => verified
// gpubmc: --kernel store --block 32 -DCOUNT=4 -DTRANSPOSES => verified
// gpubmc: --kernel store --block 32 -DUNORDERED => data-race
// gpubmc: --kernel transpose --block 32 => verified
// gpubmc: --kernel from_global --block 32 => invalid-access
// gpubmc: --kernel multiply --block 64 --arg lanes=64 => verified
// gpubmc: --kernel multiply --block 64 --arg lanes=32 => verified
// gpubmc: --kernel multiply --block 64 --arg lanes=48 => barrier-divergence
// gpubmc: --kernel in_two_places --block 32 => barrier-divergence
// gpubmc: --kernel of_bytes --block 32 => error "ldmatrix.sync.aligned.m16n16"
#ifndef COUNT
#define COUNT 4
#endif
#ifndef SKEW
#define SKEW 0
#endif
#ifdef TRANSPOSES
constexpr bool kTransposes = true;
#define FORM(count) ".sync.aligned.m8n8.x" #count ".trans.shared.b16 "
#else
constexpr bool kTransposes = false;
#define FORM(count) ".sync.aligned.m8n8.x" #count ".shared.b16 "
#endif
#ifdef UNORDERED
#define __syncwarp()
#endif

__shared__ __align__(16) unsigned short rows[8 * COUNT][8];

// Each element holds its own position in `rows`.
__device__ unsigned expected(int matrix, bool is_transposed = kTransposes) {
  const int major = threadIdx.x / 4, minor = threadIdx.x % 4 * 2;
  const unsigned first = 64 * matrix + (is_transposed ? 8 * minor + major : 8 * major + minor);
  return first | (first + (is_transposed ? 8 : 1)) << 16;
}

__global__ void load() {
  for (int at = threadIdx.x; at < 64 * COUNT; at += blockDim.x) rows[at / 8][at % 8] = at;
  __syncwarp();
  const unsigned row = __cvta_generic_to_shared(rows) + 16 * threadIdx.x + SKEW;
  unsigned r[4];
  if (COUNT == 1) asm volatile("ldmatrix" FORM(1) "{%0}, [%1];" : "=r"(r[0]) : "r"(row));
  if (COUNT == 2) asm volatile("ldmatrix" FORM(2) "{%0, %1}, [%2];" : "=r"(r[0]), "=r"(r[1]) : "r"(row));
  if (COUNT == 4)
    asm volatile("ldmatrix" FORM(4) "{%0, %1, %2, %3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(row));
  for (int matrix = 0; matrix < COUNT; ++matrix) assert(r[matrix] == expected(matrix));
}

__global__ void store() {
  const unsigned row = __cvta_generic_to_shared(rows) + 16 * threadIdx.x;
  const unsigned r[] = {expected(0), expected(1), expected(2), expected(3)};
  if (COUNT == 1) asm volatile("stmatrix" FORM(1) "[%0], {%1};" ::"r"(row), "r"(r[0]));
  if (COUNT == 2) asm volatile("stmatrix" FORM(2) "[%0], {%1, %2};" ::"r"(row), "r"(r[0]), "r"(r[1]));
  if (COUNT == 4)
    asm volatile("stmatrix" FORM(4) "[%0], {%1, %2, %3, %4};" ::"r"(row), "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3]));
  __syncwarp();
  for (int at = threadIdx.x; at < 64 * COUNT; at += 32) assert(rows[at / 8][at % 8] == at);
}

__global__ void transpose() {
  unsigned word = expected(0, false);
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word));
  assert(word == expected(0, true));
}

__global__ void from_global(uint4* in, unsigned* out) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(out[threadIdx.x]) : "l"(in + threadIdx.x));
}

__device__ void product(double* sums) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
               : "+d"(sums[0]), "+d"(sums[1])
               : "d"(1.0));
}

__global__ void multiply(double* out, int lanes) {
  if (threadIdx.x >= lanes) return;
  product(out + 2 * threadIdx.x);
  int s[4] = {};
  asm volatile(
      "mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.satfinite.s32.s8.u8.s32 "
      "{%0, %1, %2, %3}, {%4, %4}, {%4, %4}, {%0, %1, %2, %3}, %4, 0x0;"
      : "+r"(s[0]), "+r"(s[1]), "+r"(s[2]), "+r"(s[3])
      : "r"(0x44444444));
}

__global__ void in_two_places(double* out) {
  if (threadIdx.x < 16) {
    product(out + 2 * threadIdx.x);
  } else {
    product(out + 2 * threadIdx.x + 64);
  }
}

__global__ void of_bytes(unsigned* out) {
  asm volatile("ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%0, %1}, [%2];" : "=r"(out[0]), "=r"(out[1]) : "r"(0));
}

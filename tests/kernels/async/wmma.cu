// nvcuda::wmma and its PTX: any lane may make an access, and an accumulator keeps its values.
// gpubmc: --kernel product --block 32 => verified
// gpubmc: --kernel product --block 32 -DBEFORE= => data-race
// gpubmc: --kernel product --block 32 -DAFTER= => data-race
// gpubmc: --kernel product --block 32 -DSKEW=8 => invalid-access "not aligned to 32 bytes"
// gpubmc: --kernel product --block 32 -DSTRIDE=20 => invalid-access "no multiple of 16 bytes"
// gpubmc: --kernel product --block 32 -DSTRIDE=32 => invalid-access
// gpubmc: --kernel product --block 32 -DSKEW=threadIdx.x/16*16 => barrier-divergence "different matrices"
// gpubmc: --kernel product --block 16 => barrier-divergence
// gpubmc: --kernel transposed<16,16,16,float> --block 32 => verified
// gpubmc: --kernel transposed<32,8,16,half> --block 32 => verified
// gpubmc: --kernel transposed<8,32,16,int> --block 32 => verified
// gpubmc: --kernel transposed<8,8,4,double> --block 32 => verified
// gpubmc: --kernel filled --block 32 => verified
// gpubmc: --kernel filled --block 64 => data-race
// gpubmc: --kernel narrow --block 32 --arg in=any:128 => verified
// gpubmc: --kernel narrow --block 32 --arg in=any:127 => invalid-access
// gpubmc: --kernel in_ptx --block 32 => verified
#include <mma.h>

using namespace nvcuda::wmma;

#ifndef BEFORE
#define BEFORE __syncwarp()
#endif
#ifndef AFTER
#define AFTER __syncwarp()
#endif
#ifndef SKEW
#define SKEW 0
#endif
#ifndef STRIDE
#define STRIDE 16
#endif

__global__ void product(float* out) {
  __shared__ __align__(32) half factor[17 * 16];
  __shared__ __align__(32) float result[16 * 16];
  factor[threadIdx.x] = 1;
  BEFORE;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  static_assert(a.num_elements == 16 && c.num_elements == 8, "");
  fill_fragment(c, 0);
  load_matrix_sync(a, factor + SKEW, STRIDE);
  load_matrix_sync(b, factor, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(result, c, 16, mem_row_major);
  AFTER;
  out[threadIdx.x] = result[threadIdx.x];
}

template <int M, int N, int K, class T>
__global__ void transposed() {
  __shared__ __align__(32) T cells[M * N];
  for (int at = threadIdx.x; at < M * N; at += 32) cells[at] = at;
  __syncwarp();
  fragment<accumulator, M, N, K, T> c;
  load_matrix_sync(c, cells, N, mem_row_major);
  for (int at = 0; at < c.num_elements; ++at) c.x[at] += T(1);
  store_matrix_sync(cells, c, M, mem_col_major);
  __syncwarp();
  for (int at = threadIdx.x; at < M * N; at += 32) assert(cells[at] == T(at % M * N + at / M + 1));
}

// One warp's accesses need nothing between them.
__global__ void filled(int* out) {
  fragment<accumulator, 8, 8, 32, int> c, d;
  fill_fragment(c, -3);
  store_matrix_sync(out, c, 8, mem_row_major);
  load_matrix_sync(d, out, 8, mem_col_major);
  store_matrix_sync(out, d, 8, mem_row_major);
  assert(d.x[0] == -3 && d.x[1] == -3);
}

__global__ void narrow(const float* in) {
  fragment<matrix_a, 16, 16, 8, precision::tf32, col_major> a;
  load_matrix_sync(a, in, 16);
  assert(a.num_elements == 4 && __float_to_tf32(1.00048828125f) == 1.0009765625f);
  fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> left;
  fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> right;
  fragment<accumulator, 8, 8, 128, int> sums;
  load_matrix_sync(left, in, 128);
  fill_fragment(right, 1);
  assert(right.num_elements == 32 && right.num_storage_elements == 1 && right.x[0] == ~0U);
  bmma_sync(sums, left, right, sums);
}

__global__ void in_ptx(double* out) {
  double a, c[2] = {2, 2};
  asm volatile("wmma.store.d.sync.aligned.row.m8n8k4.global.f64 [%0], {%1, %2};" ::"l"(out), "d"(c[0]), "d"(c[1]));
  asm volatile("wmma.load.a.sync.aligned.row.m8n8k4.f64 {%0}, [%1], 8;" : "=d"(a) : "l"(out));
  asm volatile("wmma.mma.sync.aligned.row.col.m8n8k4.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
               : "+d"(c[0]), "+d"(c[1])
               : "d"(a));
  asm volatile("wmma.load.c.sync.aligned.col.m8n8k4.f64 {%0, %1}, [%2], 8;" : "=d"(c[0]), "=d"(c[1]) : "l"(out));
  assert(c[0] == 2 && c[1] == 2);
}

// A call of cuBLAS is work in its handle's stream.
// gpubmc: --cuda-path none => verified
// gpubmc: --cuda-path none -- stream => data-race at 13,34
// gpubmc: --cuda-path none -- early => data-race at 34,35
// gpubmc: --cuda-path none -- host => invalid-access at 34 "not in memory that a device can reach"
// gpubmc: --cuda-path none -- leading => invalid-access at 34 "not valid"
// gpubmc: --cuda-path none -- beyond => invalid-access at 34
// gpubmc: --cuda-path none -- other => error at 15 "without <cublas_v2.h>"
#include <cublas_v2.h>

#include <cstring>

__global__ void fill(float* a) { a[threadIdx.x] = threadIdx.x + 1; }

void other(cublasHandle_t blas, float* a) { cublasSswap(blas, 1, a, 1, a + 1, 1); }

int main(int count, char** words) {
  const auto is = [&](const char* word) { return count > 1 && strcmp(words[1], word) == 0; };
  float *a, *c, local[6], one = 1, zero = 0, sum;
  cudaMalloc(&a, 6 * sizeof(float));
  cudaMallocManaged(&c, 4 * sizeof(float));
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasHandle_t blas;
  cublasCreate(&blas);
  if (!is("stream")) cublasSetStream(blas, stream);
  if (is("other")) other(blas, a);
  fill<<<1, 6, 0, stream>>>(a);

  // [1 3 5; 2 4 6] times its transpose.
  const float* b = is("host") ? local : a + is("beyond");
  const int leading = is("leading") ? 1 : 2;
  const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
  cublasSgemm(blas, N, T, 2, 2, 3, &one, a, 2, b, leading, &zero, c, 2);
  if (is("early")) sum = c[0];
  cublasSaxpy(blas, 2, &one, a, -1, c, 3);
  cublasSdot(blas, 2, a, 1, c, 1, &sum);
  assert(c[0] == 37 && c[1] == 44 && c[3] == 57 && sum == 125);
  cublasSgemv(blas, T, 2, 3, &one, a, 2, a, 1, &zero, c, 1);
  cublasDestroy(blas);
  assert(c[0] == 5 && c[2] == 17);
}

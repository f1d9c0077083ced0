// Faults that only one launch, instance, size or iteration of many shows.
#include <algorithm>
#include <cassert>
#include <cstdint>

// scan: violation
__global__ void second_site(float* d) {
  __shared__ float t[128];
  t[threadIdx.x] = d[threadIdx.x];
  __syncthreads();
  d[threadIdx.x] = t[0];
}
void run_second_site(float* d, int n) {
  if (n < 1000)
    second_site<<<1, 128>>>(d);
  else
    second_site<<<1, 256>>>(d);
}

// scan: violation
__global__ void late_iteration(float* d, int n) {
  __shared__ float t[64];
  for (int i = 0; i < n; ++i) {
    t[threadIdx.x] = d[i * 64 + threadIdx.x];
    __syncthreads();
    d[i * 64 + threadIdx.x] = t[63 - threadIdx.x];
    if (i != 100) __syncthreads();
  }
}
void run_late_iteration(float* d, int n) { late_iteration<<<1, 64>>>(d, n); }

// scan: conditional | no index overflows
__global__ void narrow_index(float* d, int64_t n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) d[i] = 0;
}
void run_narrow_index(int64_t n) {
  float* d;
  cudaMalloc(&d, n * 4);
  narrow_index<<<(n + 255) / 256, 256>>>(d, n);
}

// scan: violation
__global__ void one_too_far(float* d, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) d[i] = 0;
}
void run_one_too_far(int n) {
  float* d;
  cudaMalloc(&d, n * 4);
  one_too_far<<<(n + 255) / 256, 256>>>(d, n);
}

// scan: violation
__global__ void too_few_bytes(float* d) {
  extern __shared__ float s[];
  s[threadIdx.x] = d[threadIdx.x];
}
void run_too_few_bytes(float* d, int threads) { too_few_bytes<<<1, threads, threads>>>(d); }

// scan: violation
__global__ void wide_block(float* d, int n) {
  __shared__ float s[256];
  s[threadIdx.x] = d[threadIdx.x];
}
void run_wide_block(float* d, int n) { wide_block<<<1, std::min(n, 1024)>>>(d, n); }

// scan: violation
__global__ void divergent(float* d, int n) {
  __shared__ float s[64];
  if (threadIdx.x < 32) {
    s[threadIdx.x] = 1;
    __syncthreads();
  } else {
    __syncthreads();
  }
  d[threadIdx.x] = s[0];
}
void run_divergent(float* d, int n) { divergent<<<1, 64>>>(d, n); }

// scan: conditional | `v` distinct
__global__ void histogram(const int* v, int* h, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) h[v[i]]++;
}
void run_histogram(const int* v, int* h, int n) { histogram<<<(n + 63) / 64, 64>>>(v, h, n); }

// scan: violation
__global__ void folded_histogram(const unsigned* v, int* h, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) h[v[i] % 16]++;
}
void run_folded_histogram(const unsigned* v, int* h, int n) { folded_histogram<<<(n + 63) / 64, 64>>>(v, h, n); }

// scan: violation
__global__ void scope(int* c) { atomicAdd_block(c, 1); }
void run_scope(int* c, int blocks) { scope<<<blocks, 32>>>(c); }

// scan: violation
__global__ void only_when_large(float* d, int n) {
  __shared__ float s[64];
  s[threadIdx.x] = 1;
  if (n <= 4096) __syncthreads();
  d[threadIdx.x] = s[63 - threadIdx.x];
}
void run_only_when_large(float* d, int n) { only_when_large<<<1, 64>>>(d, n); }

struct Op {
  int n;
  float* p;
  void go(cudaStream_t s);
};

// scan: verified
__global__ void method(float* d, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) d[i] = 0;
}
void Op::go(cudaStream_t s) { method<<<std::min((n + 127) / 128, 64), 128, 0, s>>>(p, n); }

// scan: violation
template <int N>
__global__ void many(float* d) {
  __shared__ float s[64];
  s[threadIdx.x] = 1;
  if (N != 11) __syncthreads();
  d[threadIdx.x] = s[63 - threadIdx.x];
}
#define C(n) \
  case n: many<n><<<1, 64>>>(d); break;
void run_many(float* d, int n) {
  switch (n) { C(1) C(2) C(3) C(4) C(5) C(6) C(7) C(8) C(9) C(10) C(11) C(12) }
}

// scan: violation
template <int N>
__global__ void never_launched(float* d) {
  __shared__ float s[64];
  s[threadIdx.x % 64] = 1;
  if (N != 2) __syncthreads();
  d[threadIdx.x] = s[63 - threadIdx.x % 64];
}
template __global__ void never_launched<2>(float*);
void run_never_launched(float* d) { never_launched<1><<<1, 64>>>(d); }

// scan: violation
__global__ void chosen_by_float(float* d, int m) {
  __shared__ float s[64];
  s[threadIdx.x] = 1;
  if (m == 0) __syncthreads();
  d[threadIdx.x] = s[63 - threadIdx.x];
}
void run_chosen_by_float(float* d, float x) {
  if (x > 0.5f)
    chosen_by_float<<<1, 64>>>(d, 0);
  else
    chosen_by_float<<<1, 64>>>(d, 1);
}

// scan: violation
__global__ void exported(float* d, int n) {
  __shared__ float s[64];
  for (int i = 0; i < n; ++i) {
    s[threadIdx.x] = 1;
    __syncthreads();
    d[threadIdx.x] += s[63 - threadIdx.x];
  }
}
void run_exported(float* d, int n) { exported<<<1, 64>>>(d, n); }
void run_exported_once(float* d) { run_exported(d, 1); }

// scan: conditional | `cols == rows`
__global__ void transposed(const float* in, float* out, int rows, int cols) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < cols && y < rows) out[x * cols + y] = in[y * cols + x];
}
void run_transposed(const float* in, int rows, int cols) {
  float* out;
  cudaMalloc(&out, 4 * rows * cols);
  transposed<<<dim3((cols + 15) / 16, (rows + 15) / 16), dim3(16, 16)>>>(in, out, rows, cols);
}

// scan: violation | assertion
template <int Threads>
__global__ void wrong_block(float* data) {
  assert(blockDim.x == Threads);
  data[threadIdx.x] = 0;
}
void run_wrong_block(float* data) {
  wrong_block<32><<<1, 32>>>(data);
  wrong_block<64><<<1, 32>>>(data);
}

__device__ void defined_elsewhere();

// scan: error | defined_elsewhere
__global__ void unmodelled_tail(float* data, int n) {
  for (int at = threadIdx.x; at < n; at += blockDim.x) data[n - 1 - at] = 0;
  if (n % 2 != 0) defined_elsewhere();
}
void run_unmodelled_tail(int n) {
  float* data;
  cudaMalloc(&data, n * sizeof(float));
  unmodelled_tail<<<1, 64>>>(data, n);
}

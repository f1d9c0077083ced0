// Sizes that the host leaves open, and what a kernel needs of them.
#include <cassert>

// scan: verified | for all n in 1..
__global__ void guarded(float* data, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < n) data[at] *= 2;
}
void run_guarded(float* data, int n) { guarded<<<(n + 255) / 256, 256>>>(data, n); }

// scan: conditional | `n % 128 == 0`
__global__ void unguarded(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
void run_unguarded(int n) {
  float* data;
  cudaMalloc(&data, n * sizeof(float));
  unguarded<<<(n + 127) / 128, 128>>>(data);
}

// scan: verified
__global__ void asserted(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
void run_asserted(int n) {
  assert(n % 96 == 0);
  float* data;
  cudaMalloc(&data, n * sizeof(float));
  asserted<<<(n + 95) / 96, 96>>>(data);
}

// scan: violation | invalid-access
__global__ void overruns(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
void run_overruns() {
  float* data;
  cudaMalloc(&data, 1000 * sizeof(float));
  overruns<<<(1000 + 127) / 128, 128>>>(data);
}

// scan: conditional | `pitch >= width`
__global__ void pitched(float* image, int width, int height, int pitch) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) image[y * pitch + x] = 0;
}
void run_pitched(float* image, int width, int height, int pitch) {
  pitched<<<dim3((width + 15) / 16, (height + 7) / 8), dim3(16, 8)>>>(image, width, height, pitch);
}

// Its caller ties the pitch to the width.
// scan: verified
__global__ void packed(float* image, int width, int pitch) {
  for (int x = threadIdx.x; x < width; x += blockDim.x) image[blockIdx.x * pitch + x] = 0;
}
static void launch_packed(float* image, int width, int height, int pitch) {
  packed<<<height, 64>>>(image, width, pitch);
}
void run_packed(float* image, int width, int height) { launch_packed(image, width, height, width + 3); }

// scan: conditional | `n <= 256`
__global__ void staged(float* data, int n) {
  __shared__ float stage[256];
  for (int at = threadIdx.x; at < n; at += blockDim.x) stage[at] = data[at];
  __syncthreads();
  for (int at = threadIdx.x; at < n; at += blockDim.x) data[at] = stage[n - 1 - at];
}
void run_staged(float* data, int n) { staged<<<1, 64>>>(data, n); }

// The host says which sizes are meant, and they are too many.
// scan: violation | invalid-access
__global__ void staged_too_far(float* data, int n) {
  __shared__ float stage[256];
  for (int at = threadIdx.x; at < n; at += blockDim.x) stage[at] = data[at];
  __syncthreads();
  for (int at = threadIdx.x; at < n; at += blockDim.x) data[at] = stage[n - 1 - at];
}
void run_staged_too_far(float* data, int n) {
  if (n > 300) return;
  staged_too_far<<<1, 64>>>(data, n);
}

// scan: conditional | `columns % 4 == 0`
__global__ void vectorised(float* matrix, int columns) {
  float4* row = reinterpret_cast<float4*>(matrix + blockIdx.x * columns);
  for (int at = threadIdx.x; at < columns / 4; at += blockDim.x) row[at] = make_float4(0, 0, 0, 0);
}
void run_vectorised(float* matrix, int rows, int columns) { vectorised<<<rows, 32>>>(matrix, columns); }

// The host computes the padded size in a loop, and the grid in floating point.
// scan: verified
__global__ void padded(float* data, int n, int whole) {
  extern __shared__ float sums[];
  sums[threadIdx.x] = threadIdx.x < n ? data[blockIdx.x * n + threadIdx.x] : 0;
  for (int half = whole / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) data[blockIdx.x * n] = sums[0];
}
void run_padded(float* data, int n, int rows) {
  int whole = 1;
  while (whole < n) whole *= 2;
  padded<<<(int)ceil(rows / 2.0), whole, whole * sizeof(float)>>>(data, n, whole);
}

// scan: verified | by_default<128><<<2, 128>>>
template <int Threads = 128>
__global__ void __launch_bounds__(Threads) by_default(float* data) {
  data[blockIdx.x * Threads + threadIdx.x] = 0;
}

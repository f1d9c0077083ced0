// Three kernels on the rows of a matrix, with the functions that launch them. `gpubmc scan` needs nothing else.
// gpubmc: --kernel sum_rows --grid 2 --block 128 --arg width=128 => data-race

__global__ void scale(float* data, int count, float factor) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) data[at] *= factor;
}

__global__ void clear_rows(float* matrix, int width, int pitch) {
  for (int column = threadIdx.x; column < width; column += blockDim.x) matrix[blockIdx.x * pitch + column] = 0;
}

__global__ void sum_rows(const float* matrix, float* sums, int width) {
  __shared__ float partial[128];
  float sum = 0;
  for (int column = threadIdx.x; column < width; column += 128) sum += matrix[blockIdx.x * width + column];
  partial[threadIdx.x] = sum;
  __syncthreads();
  for (int half = 64; half > 0; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

void launch_scale(float* data, int count, float factor) { scale<<<(count + 255) / 256, 256>>>(data, count, factor); }

void launch_clear_rows(float* matrix, int width, int height, int pitch) {
  clear_rows<<<height, 64>>>(matrix, width, pitch);
}

void launch_sum_rows(const float* matrix, float* sums, int width, int height) {
  sum_rows<<<height, 128>>>(matrix, sums, width);
}

// No condition excuses a missing barrier, however few launches show it.

// scan: violation | data-race
__global__ void second_tile(const float* in, float* out, int n) {
  __shared__ float tile[64];
  float sum = 0;
  for (int base = 0; base < n; base += 64) {
    tile[threadIdx.x] = in[base + threadIdx.x];
    __syncthreads();
    sum += tile[63 - threadIdx.x];
  }
  out[blockIdx.x * 64 + threadIdx.x] = sum;
}
void run_second_tile(const float* in, float* out, int n) { second_tile<<<2, 64>>>(in, out, n); }

// One iteration is more than a probe runs to its end.
// scan: violation | data-race
__global__ void long_second_tile(float* data, int depth) {
  __shared__ float tile[64];
  for (int base = 32; base < depth; base += 32) {
    float sum = tile[63 - threadIdx.x];
    for (int row = 0; row < 256; ++row) {
      for (int column = 0; column < 256; ++column) sum = sum * 3 + 1;
    }
    tile[threadIdx.x] = sum;
  }
  for (int pass = 0; pass < 4; ++pass) {
    if (pass != 2) data[threadIdx.x] += 1;
  }
}
void run_long_second_tile(float* data, int half_depth) { long_second_tile<<<1, 64>>>(data, half_depth * 2); }

// scan: violation | data-race
__global__ void only_the_tail(const float* in, float* out, int n) {
  __shared__ float tile[64];
  if (n % 64 == 0) return;
  tile[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
void run_only_the_tail(const float* in, float* out, int n) { only_the_tail<<<1, 64>>>(in, out, n); }

// scan: violation | data-race
__global__ void only_with_a_flag(float* data, bool mirrors) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[mirrors ? 63 - threadIdx.x : threadIdx.x];
}
void run_only_with_a_flag(float* data, bool mirrors) { only_with_a_flag<<<1, 64>>>(data, mirrors); }

// scan: violation | data-race
__global__ void only_without_bias(float* data, const float* bias) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  if (bias != nullptr) __syncthreads();
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
void run_only_without_bias(float* data, const float* bias) { only_without_bias<<<1, 64>>>(data, bias); }

// scan: violation | data-race
template <int Threads>
__global__ void one_instance(float* data) {
  __shared__ float tile[Threads];
  tile[threadIdx.x] = data[threadIdx.x];
  if (Threads <= 64) {
    __syncwarp();
  } else {
    __syncthreads();
  }
  data[threadIdx.x] = tile[Threads - 1 - threadIdx.x];
}
void run_one_instance(float* data, int threads) {
  switch (threads) {
    case 32: one_instance<32><<<1, 32>>>(data); break;
    case 64: one_instance<64><<<1, 64>>>(data); break;
    default: one_instance<128><<<1, 128>>>(data);
  }
}

// Volatile is no flag here, and lanes are independent.
// scan: violation | data-race
__global__ void warp_synchronous(float* data) {
  __shared__ volatile float sums[64];
  sums[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (threadIdx.x >= 32) return;
  for (int half = 32; half > 0; half /= 2) sums[threadIdx.x] += sums[threadIdx.x + half];
  if (threadIdx.x == 0) data[0] = sums[0];
}
void run_warp_synchronous(float* data) { warp_synchronous<<<1, 64>>>(data); }

// scan: violation | data-race
__global__ void across_blocks(const float* in, float* total, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < n && threadIdx.x == 0) *total += in[at];
}
void run_across_blocks(const float* in, float* total, int n) { across_blocks<<<(n + 63) / 64, 64>>>(in, total, n); }

// scan: violation | data-race
__global__ void in_place(const float* in, float* out, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at + 1 < n) out[at] = in[at + 1];
}
void run_in_place(float* data, int n) { in_place<<<(n + 63) / 64, 64>>>(data, data, n); }

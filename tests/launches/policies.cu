// Conditions that are policies, or that are about data.

// scan: conditional | --allow-early-exit
__global__ void returns_early(float* data, int n) {
  __shared__ float tile[64];
  const int at = blockIdx.x * 64 + threadIdx.x;
  if (at >= n) return;
  tile[threadIdx.x] = data[at];
  __syncthreads();
  data[at] = tile[0];
}
void run_returns_early(float* data, int n) { returns_early<<<(n + 63) / 64, 64>>>(data, n); }

// scan: conditional | --allow-equal-writes
__global__ void raises_flag(const float* data, int* found) {
  if (data[threadIdx.x] > 0) *found = 1;
}
void run_raises_flag(const float* data, int* found) { raises_flag<<<1, 64>>>(data, found); }

// scan: conditional | `indices` distinct
__global__ void scatters(const float* in, const int* indices, float* out, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < n) out[indices[at]] = in[at];
}
void run_scatters(const float* in, const int* indices, float* out, int n) {
  scatters<<<(n + 31) / 32, 32>>>(in, indices, out, n);
}

// scan: conditional | `indices` at least 0 and below
__global__ void gathers(const float* table, const int* indices, float* out) {
  out[threadIdx.x] = table[indices[threadIdx.x]];
}
void run_gathers(const int* indices, float* out) {
  float* table;
  cudaMalloc(&table, 100 * sizeof(float));
  gathers<<<1, 32>>>(table, indices, out);
}

// The host's own data has a duplicate.
// scan: violation | data-race
__global__ void scatters_known(const int* indices, int* out) { out[indices[threadIdx.x]] = threadIdx.x; }
void run_scatters_known(int* out) {
  int host[4] = {0, 2, 1, 2};
  int* indices;
  cudaMalloc(&indices, sizeof host);
  cudaMemcpy(indices, host, sizeof host, cudaMemcpyHostToDevice);
  scatters_known<<<1, 4>>>(indices, out);
}

// scan: conditional | --volatile relaxed
__global__ void waits_for_flag(int* message, volatile int* flag) {
  if (blockIdx.x == 0) {
    message[0] = 1;
    __threadfence();
    *flag = 1;
  } else {
    while (*flag == 0) {
    }
    __threadfence();
    message[1] = message[0];
  }
}
void run_waits_for_flag(int* message) {
  int* flag;
  cudaMalloc(&flag, sizeof(int));
  cudaMemset(flag, 0, sizeof(int));
  waits_for_flag<<<2, 1>>>(message, flag);
}

// scan: verified | no proof reached
__global__ void partly_reached(float* data, int mode) {
  data[threadIdx.x] = 0;
  if (mode == 7) data[0] = 1;
}
void run_partly_reached(float* data) { partly_reached<<<1, 32>>>(data, 0); }

// Only a counter that starts below 0 makes this race, and the probe does not get so far.
// scan: inconclusive | contents of `list`
__global__ void appends_late(int* list) {
  for (int round = 0; round < 30000; ++round) {
    if (round != 29999) continue;
    const int at = atomicAdd(list, 1);
    if (at < 100) list[1 + at] = round;
  }
}
void run_appends_late(int* list) { appends_late<<<1, 2>>>(list); }

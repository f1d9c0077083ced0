// A loop that recurses into itself is unrolled, and the launch is still summarised.
// gpubmc: --engine summary -DSHORT=0 => verified
// gpubmc: --engine summary -DSHORT=1 => invalid-access
__global__ void clear(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

int subsets(int items) {
  int count = 1;
  for (int first = 0; first < items; ++first) count += subsets(first);
  return count;
}

int main() {
  const int blocks = 100 * subsets(6);
  int* out = nullptr;
  cudaMalloc(&out, (6400 * 256 - SHORT) * sizeof *out);
  clear<<<blocks, 256>>>(out);
  cudaDeviceSynchronize();
}

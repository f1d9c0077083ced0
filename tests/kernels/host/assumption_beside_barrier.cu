// An assumption that cuts the host hides no divergence on the device.
// gpubmc: -DLIMIT=4 => verified
// gpubmc: -DLIMIT=3 => barrier-divergence
__device__ unsigned tickets;

__global__ void meet(unsigned* first) {
  if (atomicAdd(&tickets, 1) == 0) *first = blockIdx.x;
  if (atomicAdd(&tickets, 0) <= LIMIT) __syncthreads();
}

int main() {
  unsigned* first;
  cudaMallocManaged(&first, sizeof(unsigned));
  meet<<<2, 2>>>(first);
  cudaDeviceSynchronize();
  __builtin_assume(*first == 0);
}

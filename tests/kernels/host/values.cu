// Values reach kernels, and come back, by every route.
// gpubmc: => verified
// gpubmc: -DREACHES_THE_END => assertion at 72
struct Shape {
  char tag;
  double scale;
  int* cells;
  short extent[2];
};

__constant__ int offsets[2];
static __device__ int total = 40;
__managed__ unsigned long long wide;

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 2;
#endif
}

namespace {
__global__ void fill(Shape shape, bool negates, float2 pair) {
  const int value = shape.tag + int(shape.scale) + shape.extent[1] + int(pair.y) + offsets[threadIdx.x];
  shape.cells[threadIdx.x] = negates ? -value : value;
  atomicAdd(&total, side());
  atomicAdd(&wide, 1ull << 40);
}
}  // namespace

template <class Body>
__global__ void each(Body body) {
  body(blockIdx.y * blockDim.z + threadIdx.z);
}

extern "C" __global__ void add(int* cell, char amount) { *cell += amount; }

int main() {
  int *cells, host[4] = {100, 200};
  cudaMalloc((void**)&cells, sizeof host);
  cudaMemcpyToSymbol(offsets, host, 2 * sizeof(int));
  cudaMemset(cells, 1, sizeof host);
  fill<<<1, 2>>>({1, 2.5, cells, {0, 3}}, true, {0, 4});
  each<<<dim3(1, 2), dim3(1, 1, 2)>>>([=] __device__(int at) { cells[at] += at; });
  char amount = 7;
  void* arguments[] = {&cells, &amount};
  cudaLaunchKernel((void*)add, 1, 1, arguments);
  amount = 8;
  cudaLaunchCooperativeKernel(add, 1, 1, arguments);
  auto* chosen = host[0] == 100 ? add : nullptr;
  chosen<<<1, 1>>>(cells, 9);
  cudaMemcpy(host, cells, sizeof host, cudaMemcpyDeviceToHost);
  assert(host[0] == -110 + 24 && host[1] == -209 && host[3] == 0x01010104);
  cudaMemcpyFromSymbol(host, total, sizeof(int));
  assert(host[0] == 42 && side() == 2 && wide == 2ull << 40);

  char *rows, text[2][3] = {"ab", "cd"}, back[6];
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 3, 2);
  cudaMemcpy2D(rows, pitch, text, 3, 3, 2, cudaMemcpyHostToDevice);
  cudaMemcpy(back, rows + pitch + 1, 1, cudaMemcpyDeviceToHost);
  assert(back[0] == 'd');

  assert(cudaGetLastError() == cudaSuccess);
  add<<<1, 1025>>>(nullptr, 0);
  assert(cudaPeekAtLastError() == cudaErrorInvalidConfiguration && cudaGetLastError() && !cudaGetLastError());
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  assert(properties.warpSize == 32 && properties.major == 7);
#ifdef REACHES_THE_END
  assert(false);
#endif
}

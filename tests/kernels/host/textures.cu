// Textures and surfaces are reads and writes of their memory.
// gpubmc: => verified
// gpubmc: -- unordered => data-race at 21,25
// gpubmc: -- outside => invalid-access at 21 "outside the image or surface"
// gpubmc: -- destroyed => invalid-access
// gpubmc: --kernel paint --block 2,2 --arg shift=0 => verified
// gpubmc: --kernel paint --block 2,2 --grid 2 --arg shift=0 => data-race at 21
// gpubmc: --kernel paint --block 2,2 --arg shift=0..1 --arg surface.width=2 => invalid-access at 21
// gpubmc: --kernel shift --block 4 => verified
// gpubmc: --kernel shift --block 4 --arg from=@to => data-race at 32,34
// gpubmc: --kernel shift --block 4 --arg from=@to --arch gfx90a => data-race at 32,34
#include <cstring>

struct Textures {
  cudaTextureObject_t clamped, smooth, bytes;
};

__global__ void paint(cudaSurfaceObject_t surface, int shift) {
  const int x = threadIdx.x + shift, y = threadIdx.y;
  surf2Dwrite(0.0f, surface, 4 * x, y - 2, cudaBoundaryModeZero);
  surf2Dwrite(x + 2.0f * y, surface, 4 * x, y);
}

__global__ void look(Textures in) {
  assert(tex2D<float>(in.clamped, 1.5f, 0) == 1 && tex2D<float>(in.clamped, -3, 9) == 2);
  assert(tex2D<float>(in.smooth, 0.5f, 0.5f) == 1.5f && tex2D<float>(in.smooth, 1.25f, 1.75f) == 2);
  assert(tex1Dfetch<float2>(in.bytes, 1).y == 1 && tex1Dfetch<float2>(in.bytes, 2).x == 0);
}

// The cache may keep a value from before the barrier.
__global__ void shift(int* to, cudaTextureObject_t from) {
  to[threadIdx.x] = 1;
  __syncthreads();
  to[4 + threadIdx.x] = tex1Dfetch<int>(from, threadIdx.x);
}

int main(int count, char** words) {
  const auto is = [&](const char* word) { return count > 1 && strcmp(words[1], word) == 0; };
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc array = {cudaResourceTypeArray}, linear = {cudaResourceTypeLinear};
  cudaMallocArray(&array.res.array.array, &format, 2, 2, cudaArraySurfaceLoadStore);
  linear.res.linear = {nullptr, cudaCreateChannelDesc<uchar2>(), 4};
  cudaMalloc(&linear.res.linear.devPtr, 4);
  cudaMemset(linear.res.linear.devPtr, 255, 4);

  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &array);
  Textures in;
  cudaTextureDesc sampler = {};
  cudaCreateTextureObject(&in.clamped, &array, &sampler, nullptr);
  sampler.readMode = cudaReadModeNormalizedFloat;
  cudaCreateTextureObject(&in.bytes, &linear, &sampler, nullptr);
  sampler = {.filterMode = cudaFilterModeLinear, .normalizedCoords = 1};
  cudaCreateTextureObject(&in.smooth, &array, &sampler, nullptr);

  cudaStream_t other;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  paint<<<1, dim3(2, 2), 0, is("unordered") ? other : 0>>>(surface, is("outside"));
  look<<<1, 1>>>(in);
  if (is("destroyed")) cudaDestroyTextureObject(in.bytes);

  float column[2];
  cudaMemcpy3DParms copy = {.srcArray = array.res.array.array, .srcPos = {1, 0, 0}};
  copy.dstPtr = make_cudaPitchedPtr(column, 4, 1, 2);
  copy.extent = make_cudaExtent(1, 2, 1);
  copy.kind = cudaMemcpyDeviceToHost;
  cudaMemcpy3D(&copy);
  assert(column[0] == 1 && column[1] == 3);
  cudaDestroySurfaceObject(surface);
  cudaFreeArray(array.res.array.array);
}

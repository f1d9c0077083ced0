// --from, in a file without `main`.
#include <cassert>
#include <cstdlib>
#include <vector>

template <class T>
__global__ void scale(T* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

__global__ void rounded(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i < n ? i : 0] = 1;
}

// gpubmc: --from launch --engine auto => verified
// gpubmc: --from launch --arg n=1..1000000 --arg x=any:1000000 --engine auto => verified
// gpubmc: --from launch --arg n=1..1000001 --arg x=any:1000000 --engine auto => invalid-access
// gpubmc: --from launch --arg n=1..5000 --engine auto => verified
// gpubmc: --from launch --arg n=-600..300 --arg x=any:300 => verified
// gpubmc: --from launch --arg 1=300 --arg 0=any:299 => invalid-access
// gpubmc: --from launch --arg m=1 => error "has no argument `m`"
// gpubmc: --from lunch => error "did you mean"
// gpubmc: --from rounded => error "names a kernel"
// gpubmc: --from launch --grid 2 => error "makes its own launches"
void launch(float* x, int n) { scale<<<(n + 255) / 256, 256>>>(x, n); }

// gpubmc: --from checked --engine auto => verified
// gpubmc: --from checked --arg n=0..3 => verified
// gpubmc: --from checked --arg n=3 --arg stream=any:4 => error "handle of the runtime"
static void checked(float* x, int n, cudaStream_t stream) {
  scale<<<(n + 255) / 256, 256, 0, stream>>>(x, n);
  if (cudaGetLastError() != cudaSuccess) abort();
}

// gpubmc: --from whole --arg n=1..100000 --engine auto => data-race
// gpubmc: --from whole --arg n=1..100000 --assume 'n % warpSize == 0' --engine auto => verified
// gpubmc: --from whole --assume 'gridDim.x > 1' => error "undeclared identifier 'gridDim'"
inline void whole(float* x, int n) { rounded<<<(n + 31) / 32, 32>>>(x, n); }

// The second launch is checked even where the first has no blocks.
// gpubmc: --from with_tail --arg n=1..7 => data-race
// gpubmc: --from with_tail --arg n=4..7 => verified
void with_tail(float* x, int n) {
  scale<<<n / 4, 4>>>(x, n);
  rounded<<<1, 4>>>(x, n);
}

// gpubmc: --from too_wide --arg threads=2000 => inconclusive "this launch fails"
void too_wide(float* x, int threads) { scale<<<1, threads>>>(x, 4); }

// Only the error of an empty launch is excused.
// gpubmc: --from asks_twice --arg threads=1024..1025 => assertion
void asks_twice(float* x, int threads) {
  scale<<<1, threads>>>(x, 0);
  if (cudaPeekAtLastError() != cudaSuccess) assert(cudaGetLastError() == cudaSuccess);
}

namespace kit {
// gpubmc: --from 'kit::typed<double, 8>' --arg x=any:8 => verified
// gpubmc: --from 'kit::typed<double, 9>' --arg x=any:8 => invalid-access
// gpubmc: --from kit::typed => error "no such host function"
template <class T, int N>
void typed(T* x) {
  scale<<<1, 16>>>(x, N);
}
}  // namespace kit

// gpubmc: --from twice => error "fits several functions"
// gpubmc: --from 'twice(int*)' => data-race
// gpubmc: --from 'twice(float*)' => verified
void twice(int* x) {
  scale<<<1, 2>>>(x, 2);
  x[0] = 1;
}

void twice(float* x) {
  x[0] = 1;
  scale<<<1, 2>>>(x, 2);
  cudaDeviceSynchronize();
  x[0] = 1;
}

struct Small {
  float* data;
  int n;
  float factor;
};

struct Large {
  long rows, columns, pitch;
  unsigned mode : 3;
  cudaStream_t stream;
};

struct Empty {};

int start = abs(-5);

// gpubmc: --from structs --arg a.n=1 --arg a.factor=2 --arg b.pitch=3 --arg c.mode=4 --assume 'size.z == 6' --arg flag=true => verified
// gpubmc: --from structs --arg a.n=1 --arg a.factor=2 --arg b.pitch=3 --arg c.mode=4 --assume 'size.y == 6' --arg flag=true => assertion
Large structs(Small a, Empty, Large b, const Large& c, dim3 size, bool flag) {
  assert(a.n == 1 && a.factor == 2 && b.pitch == 3 && c.mode == 4 && size.z == 6 && flag && start == 5);
  scale<<<1, 2, 0, c.stream>>>(a.data, a.n);
  return b;
}

struct Layer {
  float* weights;
  int n;

  // gpubmc: --from Layer::run --arg this.weights=any:4 --arg this.n=0..4 => verified
  // gpubmc: --from Layer::run --arg this.weights=any:4 --arg this.n=0..5 => invalid-access
  void run();
};

void Layer::run() { scale<<<1, 8>>>(weights, n); }

// gpubmc: --from listed => error "no value can be made of `vector"
void listed(const std::vector<int>& sizes) { assert(sizes.empty()); }

__constant__ int stride;

__global__ void strided(float* x) { x[threadIdx.x * (stride + 1)] = 1; }

// Code that does not run may have set it.
// gpubmc: --from with_constant => data-race
void with_constant(float* x) { strided<<<1, 2>>>(x); }

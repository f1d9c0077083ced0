// Launches that `main` makes, past its arguments, its long loops and its own library.
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Shape {
  int rows, columns;
  float* data;
};

// scan: verified | reached from `main`
__global__ void from_struct(Shape shape) {
  for (int column = threadIdx.x; column < shape.columns; column += blockDim.x)
    shape.data[blockIdx.x * shape.columns + column] += 1;
}

// Only the last pass overlaps.
// scan: violation | data-race
__global__ void passes(float* data, int step) { data[threadIdx.x / step] = threadIdx.x; }

// The index wraps at the program's own size.
// scan: violation | invalid-access
__global__ void wraps(char* bytes) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  bytes[at] = 0;
}

// scan: verified
template <class T>
__global__ void by_pointer(T* data) {
  data[threadIdx.x] = 0;
}

template <class Kernel, class... Arguments>
static void launch(Kernel kernel, dim3 block, Arguments... arguments) {
  kernel<<<1, block>>>(arguments...);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    printf("usage: %s ROWS COLUMNS\n", argv[0]);
    return 1;
  }
  Shape shape{atoi(argv[1]), atoi(argv[2])};
  std::vector<float> host(1 << 20);
  for (size_t at = 0; at < host.size(); ++at) host[at] = rand();
  cudaMalloc(&shape.data, sizeof(float) * shape.rows * shape.columns);
  from_struct<<<shape.rows, 64>>>(shape);

  float* data;
  cudaMalloc(&data, 64 * sizeof(float));
  for (int step = 1; step <= 2; ++step) passes<<<1, 64>>>(data, step);
  launch(by_pointer<float>, 64, data);

  char* bytes;
  cudaMalloc(&bytes, size_t{3} << 30);
  wraps<<<3 << 20, 1024>>>(bytes);
}

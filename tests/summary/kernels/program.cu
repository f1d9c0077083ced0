// A whole program: it fills a table of indices, launches a million times and reads the result.
// gpubmc: => verified
// gpubmc: -- short => invalid-access at 33
// gpubmc: -- aliased => data-race at 13
// gpubmc: --engine summary -- wide => inconclusive
// gpubmc: --engine summary -- eager => inconclusive
#include <cstring>

constexpr int kCells = 1 << 24, kSteps = 1000000;

__global__ void blend(const float* from, float* to, const int* partners, int step) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  to[at] = from[(at + step + 1) % kCells];
}

__global__ void gather(const float* from, float* to, const int* partners) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  to[at] = from[partners[at]];
}

int main(int count, char** words) {
  const auto is = [&](const char* word) { return count > 1 && strcmp(words[1], word) == 0; };
  float *from, *to;
  int* partners;
  cudaMallocManaged(&from, kCells * sizeof(float));
  cudaMallocManaged(&to, kCells * sizeof(float));
  cudaMalloc(&partners, kCells * sizeof(int));
  const int filled = kCells + is("short"), choices = kCells + is("wide");
  const int aliased = is("aliased") ? 500 : -1;
  const bool is_eager = is("eager");
  int* table = new int[kCells];
  for (int at = 0; at < filled; ++at) {
    table[at] = rand() % choices;
  }
  cudaMemcpy(partners, table, kCells * sizeof(int), cudaMemcpyHostToDevice);
  gather<<<kCells / 256, 256>>>(from, to, partners);
  for (int step = 0; step < kSteps; ++step) {
    blend<<<kCells / 256, 256>>>(from, step == aliased ? from : to, partners, step);
    float* const other = from;
    from = to;
    to = other;
    if (is_eager && step == 90) from[5] = 0;
  }
  cudaDeviceSynchronize();
  float sum = 0;
  for (int at = 0; at < kCells; ++at) sum += from[at];
  delete[] table;
  return sum > 0;
}

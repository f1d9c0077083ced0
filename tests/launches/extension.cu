// Launches from the host code of a PyTorch extension, without PyTorch.
#include <torch/extension.h>

// scan: verified | scales<double>
template <class T>
__global__ void scales(T* matrix, int columns) {
  for (int column = threadIdx.x; column < columns; column += blockDim.x) matrix[blockIdx.x * columns + column] *= 2;
}

void scale(torch::Tensor matrix) {
  TORCH_CHECK(matrix.is_cuda() && matrix.dim() == 2, "a matrix is needed");
  AT_DISPATCH_FLOATING_TYPES(matrix.scalar_type(), "scale", [&] {
    scales<<<matrix.size(0), 64, 0, at::cuda::getCurrentCUDAStream()>>>(matrix.data_ptr<scalar_t>(), matrix.size(1));
  });
}

// scan: violation | invalid-access
__global__ void sums_rows(const float* matrix, float* sums, int columns) {
  sums[blockIdx.x + 1] = matrix[blockIdx.x * columns];
}

torch::Tensor sum_rows(const torch::Tensor& matrix) {
  torch::Tensor sums = torch::empty({matrix.size(0)}, matrix.options().dtype(torch::kFloat32));
  sums_rows<<<matrix.size(0), 1>>>(matrix.data_ptr<float>(), sums.data_ptr<float>(), matrix.size(1));
  return sums;
}

// The test of the second tensor's shape does not hold the range of `columns` to the sample's.
// scan: violation | data-race
__global__ void reverses_long_rows(float* matrix, const float* other, int columns) {
  __shared__ float tile[64];
  tile[threadIdx.x] = other[0];
  if (columns != 777) __syncthreads();
  for (int column = threadIdx.x; column < columns; column += 64)
    matrix[blockIdx.x * columns + column] = tile[63 - threadIdx.x];
}

// scan: verified | columns in 1..
__global__ void adds(float* matrix, const float* other, int columns) {
  for (int column = threadIdx.x; column < columns; column += 64)
    matrix[blockIdx.x * columns + column] += other[blockIdx.x * columns + column];
}

void combine(torch::Tensor matrix, torch::Tensor other) {
  const int rows = matrix.size(0), columns = matrix.size(1);
  TORCH_CHECK(other.size(0) == rows && other.size(1) == columns, "the shapes differ");
  reverses_long_rows<<<rows, 64>>>(matrix.data_ptr<float>(), other.data_ptr<float>(), columns);
  adds<<<rows, 64>>>(matrix.data_ptr<float>(), other.data_ptr<float>(), columns);
}

// The host allows one width, so no range of it is named.
// scan: verified | one_width for all gridDim.x in 1..1048576"
__global__ void one_width(float* matrix, int columns) {
  for (int column = threadIdx.x; column < columns; column += 64) matrix[blockIdx.x * columns + column] = 0;
}

void clear(torch::Tensor matrix) {
  if (matrix.size(1) == 256) one_width<<<matrix.size(0), 64>>>(matrix.data_ptr<float>(), matrix.size(1));
}

// scan: verified | that take one path through the host code
__global__ void narrow(float* row, int columns) {
  if (threadIdx.x < columns) row[threadIdx.x] = 0;
}

void clear_narrow(torch::Tensor row) {
  if (row.size(0) <= 512) narrow<<<1, 512>>>(row.data_ptr<float>(), row.size(0));
}

// The range has the width that lacks a barrier, but no host that passes the check can give it.
// scan: inconclusive | whether the host can make
__global__ void even_width(float* row, int columns) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 0;
  if (columns != 777) __syncthreads();
  for (int column = threadIdx.x; column < columns; column += 64) row[column] = tile[63 - threadIdx.x];
}

void clear_pairs(torch::Tensor row, torch::Tensor pairs) {
  TORCH_CHECK(row.size(0) == 2 * pairs.size(0), "the row is not twice as long");
  even_width<<<1, 64>>>(row.data_ptr<float>(), row.size(0));
}

// In these the size decides `mode` by a detour, so a range with the sample's mode is not the host's.
#define LACKS_BARRIER_IF(condition)  \
  __shared__ float tile[64];         \
  tile[threadIdx.x] = 0;             \
  if (!(condition)) __syncthreads(); \
  for (int column = threadIdx.x; column < columns; column += 64) row[column] = tile[63 - threadIdx.x]

// scan: verified
__global__ void mode_by_limit(float* row, int columns, int mode) { LACKS_BARRIER_IF(mode == 1 && columns == 54439); }

void choose_by_limit(torch::Tensor row, torch::Tensor room) {
  TORCH_CHECK(room.size(0) == 4096, "no room");
  int mode = 1;
  if (row.size(0) > room.size(0)) mode = 7;
  mode_by_limit<<<1, 64>>>(row.data_ptr<float>(), row.size(0), mode);
}

// scan: verified
__global__ void mode_by_third(float* row, int columns, int mode) { LACKS_BARRIER_IF(mode != 2 * columns); }

void choose_by_third(torch::Tensor row, torch::Tensor second, torch::Tensor third) {
  TORCH_CHECK(second.size(0) == row.size(0) && third.size(0) == second.size(0), "the shapes differ");
  mode_by_third<<<1, 64>>>(row.data_ptr<float>(), row.size(0), 2 * third.size(0));
}

// scan: verified | `columns` has no range
__global__ void mode_by_table(float* row, int columns, int mode) { LACKS_BARRIER_IF(mode != (columns >> 10 & 3)); }

void choose_by_table(float* row, int columns) {
  static const int modes[] = {0, 1, 2, 3};
  mode_by_table<<<1, 64>>>(row, columns, modes[columns >> 10 & 3]);
}

// scan: violation | mode=9
__global__ void last_entry(float* row, int columns, int mode) { LACKS_BARRIER_IF(mode == 9); }

void choose_among_entries(float* row, int columns) {
  static const int modes[] = {0, 0, 2, 3, 4, 9};
  last_entry<<<1, 64>>>(row, columns, modes[columns / 1000 % 6]);
}

// scan: violation | <<<5, 64>>>
__global__ void entry_of_structs(float* rows, int columns) {
  float* row = rows + blockIdx.x * columns;
  LACKS_BARRIER_IF(gridDim.x == 5);
}

void choose_among_structs(float* row, int columns, int variant) {
  const dim3 grids[] = {{1}, {1}, {5}};
  if (variant >= 0 && variant < 3) entry_of_structs<<<grids[variant], 64>>>(row, 64);
}

// scan: conditional | a long table
__global__ void entry_of_long_table(float* row, int columns, int mode) { LACKS_BARRIER_IF(mode == 9); }

void choose_in_long_table(float* row, unsigned variant) {
  int modes[1000] = {};
  modes[900] = 9;
  entry_of_long_table<<<1, 64>>>(row, 64, modes[variant % 1000]);
}

// scan: violation | levels=3
__global__ void third_iteration(float* row, int columns, int levels) { LACKS_BARRIER_IF(levels == 3); }

void count_levels(float* row, int columns) {
  int levels = 0;
  for (int covered = 4096; covered < columns && levels < 6; covered *= 2) ++levels;
  third_iteration<<<1, 64>>>(row, columns, levels);
}

// Sizes that fill the kernel's loop take the host the other way.
// scan: violation | mode=9
__global__ void only_when_small(float* row, int columns, int mode) {
  LACKS_BARRIER_IF(mode == 9);
  for (int at = threadIdx.x; at < columns; at += 64) row[at] += 1;
}

void choose_by_size(float* row, int columns) {
  int mode = 0;
  if (columns > 20 && columns < 30) mode = 9;
  only_when_small<<<1, 64>>>(row, columns, mode);
}

// scan: inconclusive | template
template <int Unused>
__global__ void never_instantiated(float* data) {
  data[threadIdx.x] = Unused;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("scale", &scale); }

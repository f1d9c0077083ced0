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

// scan: inconclusive | template
template <int Unused>
__global__ void never_instantiated(float* data) {
  data[threadIdx.x] = Unused;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("scale", &scale); }

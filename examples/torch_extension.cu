// A PyTorch extension that scales each row of a matrix by its first element. It is checked without PyTorch.
// gpubmc: --kernel 'normalise<float>' --grid 2 --block 64 --arg columns=64 => data-race
// gpubmc: --kernel 'normalise<at::Half>' --grid 2 --block 64 --arg columns=64 --arg matrix=any:128 -DFIXED => verified
#include <torch/extension.h>

template <class scalar_t>
__global__ void normalise(scalar_t* matrix, int columns) {
  scalar_t* row = matrix + blockIdx.x * columns;
  const scalar_t first = row[0];
#ifdef FIXED
  __syncthreads();
#endif
  for (int column = threadIdx.x; column < columns; column += blockDim.x) row[column] /= first;
}

void normalise_rows(torch::Tensor matrix) {
  TORCH_CHECK(matrix.is_cuda() && matrix.is_contiguous());
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(matrix.scalar_type(), "normalise", [&] {
    normalise<<<matrix.size(0), 64>>>(matrix.data_ptr<scalar_t>(), matrix.size(1));
  });
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("normalise_rows", &normalise_rows); }

// A PyTorch extension's kernels are checked without PyTorch. What needs a tensor is left out, and says so first.
// gpubmc: --kernel after_macros --block 2 => data-race at 25
// gpubmc: --kernel 'scale<at::Half>' --block 2 --arg rows.sizes_[1]=2 --arg rows.strides_[0]=2 --arg rows.strides_[1]=1 => verified
// gpubmc: --kernel 'scale<at::Half>' --block 2 --arg rows.sizes_[1]=2 --arg rows.strides_[0]=1 --arg rows.strides_[1]=1 => data-race at 14
// gpubmc: --kernel noisy --block 1 => error at 18 "no type named 'PhiloxCudaState' in namespace 'at'; that needs <"
#include <torch/extension.h>

using namespace torch::indexing;

template <class T>
__global__ void scale(torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits> rows) {
  const at::acc_type<T, true> two = T(1) + T(1);
  assert(two == 2 && float(std::numeric_limits<T>::lowest()) < -6e4f);
  for (decltype(rows.size(1)) m = 0; m < rows.size(1); ++m) rows[threadIdx.x][m] *= two;
}

struct Noise {
  at::PhiloxCudaState state;
};
__global__ void noisy(Noise noise) {}

#define LAUNCHER(name) \
  void name(torch::Tensor x) { TORCH_CHECK(x.is_cuda()); }
LAUNCHER(first)
__global__ void after_macros(float* x) { *x = 1; }

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("first", &first); }

// gpubmc: --kernel total --block 2 --arg n=3 --arg x=any:3 => verified
#include <ATen/cuda/detail/KernelUtils.h>

#include <ATen/cuda/Atomic.cuh>

__global__ void total(const at::Half* x, int n, at::Half* sum) { CUDA_KERNEL_LOOP(at, n) gpuAtomicAdd(sum, x[at]); }

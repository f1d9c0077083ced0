// Through nvcc, kernels, parameters, fields and elements are those of the source.
// gpubmc: --via nvcc --kernel 'copy<short>' --block 4 '-DSTEP=(1, 1)' --arg to.data=any:4 --arg to.size=4 => verified
// gpubmc: --via nvcc --kernel 'copy<int>' --block 4 -DSTEP=0 --arg to.size=4 => data-race at 16 "to.data[0]"
#include <cassert>

template <class T>
struct View {
  T* data;
  int size;
};

template <class T>
__global__ void copy(View<T> to, const T* from, unsigned* count) {
  const int at = threadIdx.x * STEP;
  __VERIFIER_assume(*count > 0);
  if (at < to.size) to.data[at] = from[threadIdx.x];
  assert(*count != 0);
}

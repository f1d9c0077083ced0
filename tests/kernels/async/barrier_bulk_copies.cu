// gpubmc: --arch sm_90a => verified
// gpubmc: --arch sm_90a -DFENCE= => data-race
#include <cuda.h>

#include <cuda/barrier>

#ifndef FENCE
#define FENCE experimental::fence_proxy_async_shared_cta()
#endif

using namespace cuda::device;

__global__ void add(const __grid_constant__ CUtensorMap map, const int* addends) {
  __shared__ alignas(128) int tile[2][4];
  __shared__ alignas(int4) int row[4];
  __shared__ cuda::barrier<cuda::thread_scope_block> full;
  const int t = threadIdx.x;
  if (t == 0) init(&full, blockDim.x);
  __syncthreads();
  assert(__isGlobal(addends) && !__isGlobal(row));
  if (t == 0) experimental::cp_async_bulk_tensor_2d_global_to_shared(tile, &map, 0, 0, full);
  if (t == 1) memcpy_async_tx(row, addends, cuda::aligned_size_t<16>(sizeof row), full);
  full.wait(barrier_arrive_tx(full, 1, t == 0 ? sizeof tile : sizeof row));
  tile[t][3] += row[3];
  FENCE;
  __syncthreads();
  if (t != 0) return;
  experimental::cp_async_bulk_tensor_2d_shared_to_global(&map, 0, 0, tile);
  experimental::cp_async_bulk_commit_group();
  experimental::cp_async_bulk_wait_group_read<0>();
}

int main() {
  int* data;
  cudaMallocManaged(&data, 12 * sizeof(int));
  for (int at = 0; at < 12; ++at) data[at] = at;
  const cuuint64_t extents[]{4, 2}, pitches[]{16};
  const cuuint32_t box[]{4, 2}, steps[]{1, 1};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, data, extents, pitches, box, steps, {}, {}, {}, {});
  add<<<1, 2>>>(map, data + 8);
  cudaDeviceSynchronize();
  assert(data[6] == 6);
}

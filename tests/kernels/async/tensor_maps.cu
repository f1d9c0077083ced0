// gpubmc: --arch sm_90a => verified
// gpubmc: --arch sm_90a -DSWIZZLE=1 -DROWS=6 => verified
// gpubmc: --arch sm_90a -DSWIZZLE=2 -DROWS=5 -DSTEP=2 => verified
// gpubmc: --arch sm_90a -DSWIZZLE=3 -DX=-4 -DY=-1 => verified
// gpubmc: --arch sm_90a -DX=4 -DY=2 -DFILL=1 => verified
// gpubmc: --arch sm_90a -DIN_CONSTANT => verified
// gpubmc: --arch sm_90a -DMULTICAST => verified
// gpubmc: --arch sm_90a -DX=4 -DY=2 -DSTORE=1 => verified
// gpubmc: --arch sm_90a -DX=4 -DY=2 -DSTORE=2 => verified
// gpubmc: --arch sm_90a -DY=-1 -DSTORE=1 => invalid-access "negative coordinate"
// gpubmc: --arch sm_90a -DX=1 => invalid-access "first coordinate"
// gpubmc: --arch sm_90a -DSTEP=9 => invalid-access "not one that cuTensorMapEncodeTiled has made"
// gpubmc: --arch sm_90a -DPLANES=3 -DZ=2 => invalid-access
// gpubmc: --arch sm_90a --block 1 => error "run a `main`"
#include <cudaTypedefs.h>

#include <cuda/ptx>

#ifndef SWIZZLE
#define SWIZZLE 0
#endif
#ifndef ROWS
#define ROWS 2
#endif
#ifndef STEP
#define STEP 1
#endif
#ifndef X
#define X 0
#endif
#ifndef Y
#define Y 0
#endif
#ifndef Z
#define Z 1
#endif
#ifndef PLANES
#define PLANES 2
#endif
#ifndef FILL
#define FILL 0
#endif
#ifndef STORE
#define STORE 0
#endif

using namespace cuda::ptx;

// Two planes of 3 rows of 6 floats, in rows of 8.
constexpr int kWidth = 6, kPitch = 8, kHeight = 3, kElements = 2 * kHeight * kPitch;
constexpr int kColumns = 4 << SWIZZLE, kRows = (ROWS + STEP - 1) / STEP;

__constant__ CUtensorMap constant_map;

__host__ __device__ int element(int x, int y) {
  return x >= 0 && x < kWidth && y >= 0 && y < kHeight ? (Z * kHeight + y) * kPitch + x : -1;
}

__global__ void fetch(const __grid_constant__ CUtensorMap parameter) {
#ifdef IN_CONSTANT
  const CUtensorMap* map = &constant_map;
#else
  const CUtensorMap* map = &parameter;
#endif
  __shared__ __align__(1024) float tile[kRows * kColumns];
  __shared__ uint64_t full;
  const int at[]{X, Y, Z};
  asm volatile("prefetch.tensormap [%0];" ::"l"(map));
  mbarrier_init(&full, 1);
  mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &full, sizeof tile);
#ifdef MULTICAST
  cp_async_bulk_tensor(space_cluster, space_global, tile, map, at, &full, 1);
#else
  cp_async_bulk_tensor(space_cluster, space_global, tile, map, at, &full);
#endif
  while (!mbarrier_try_wait_parity(&full, 0)) {
  }
  for (int k = 0; k < kRows * kColumns; ++k) {
    float& value = tile[k ^ (k / 32 % (1 << SWIZZLE) * 4)];
    const int origin = element(X + k % kColumns, Y + k / kColumns * STEP);
    assert(origin >= 0 ? value == origin : FILL ? value != value : value == 0);
    if (STORE) value = 100;
  }
  fence_proxy_async();
  if (STORE == 1) cp_async_bulk_tensor(space_global, space_shared, map, at, tile);
  if (STORE == 2) cp_reduce_async_bulk_tensor(space_global, space_shared, op_add, map, at, tile);
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group_read(n32_t<0>());
}

int main() {
  float values[kElements], *tensor;
  for (int k = 0; k < kElements; ++k) values[k] = k;
  cudaMalloc(&tensor, sizeof values);
  cudaMemcpy(tensor, values, sizeof values, cudaMemcpyHostToDevice);
  PFN_cuTensorMapEncodeTiled_v12000 encode;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void**)&encode, 12000, cudaEnableDefault);
  const cuuint64_t extents[]{kWidth, kHeight, PLANES}, pitches[]{4 * kPitch, 4 * kPitch * kHeight};
  const cuuint32_t box[]{kColumns, ROWS, 1}, steps[]{1, STEP, 1};
  CUtensorMap map;
  const CUresult result =
      encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, tensor, extents, pitches, box, steps,
             CU_TENSOR_MAP_INTERLEAVE_NONE, CUtensorMapSwizzle(SWIZZLE), {}, CUtensorMapFloatOOBfill(FILL));
  assert(result == (STEP > 8 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS));
  cudaMemcpyToSymbol(constant_map, &map, sizeof map);
  fetch<<<1, 1>>>(map);
  cudaMemcpy(values, tensor, sizeof values, cudaMemcpyDeviceToHost);
  for (int k = 0; STORE && k < kElements; ++k) {
    const bool is_stored = k == element(X, Y) || k == element(X + 1, Y);
    assert(values[k] == (!is_stored ? k : STORE == 1 ? 100 : k + 100));
  }
}

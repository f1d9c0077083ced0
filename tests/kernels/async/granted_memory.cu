// Copies reach the memory that their kernel can: a peer's, and the host's once it is registered.
// gpubmc: --arch sm_90 -DGRANT=cudaHostRegister(local,16,0) -DFROM=local => verified
// gpubmc: --arch sm_90 -DGRANT=cudaHostRegister(local,8,0) -DFROM=local => invalid-access "pageable memory"
// gpubmc: --arch sm_90 -DGRANT=cudaDeviceEnablePeerAccess(0,0) -DFROM=peer => verified
// gpubmc: --arch sm_90 -DGRANT= -DFROM=peer => invalid-access "another device"
#include <cuda_pipeline.h>

#include <cuda/ptx>

__global__ void round_trip(int4* cell) {
  __shared__ int4 staged;
  __pipeline_memcpy_async(&staged, cell, sizeof staged);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  cuda::ptx::fence_proxy_async();
  cuda::ptx::cp_async_bulk(cuda::ptx::space_global, cuda::ptx::space_shared, cell, &staged, sizeof staged);
  cuda::ptx::cp_async_bulk_commit_group();
  cuda::ptx::cp_async_bulk_wait_group(cuda::ptx::n32_t<0>());
}

int main() {
  int4 local[1], *peer;
  cudaMalloc(&peer, sizeof *peer);
  cudaSetDevice(1);
  GRANT;
  round_trip<<<1, 1>>>(FROM);
  cudaDeviceSynchronize();
}

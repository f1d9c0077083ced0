// cudaLaunchKernelEx: the sizes of clusters that a launch accepts, and the attributes that are ignored or refused.
// gpubmc: --arch sm_90 => verified
// gpubmc: --arch sm_90 -DBLOCKS=1 => scope-race
// gpubmc: --arch sm_90 -DBLOCKS=3 => inconclusive "the size of its clusters"
// gpubmc: --arch sm_80 => inconclusive "the size of its clusters"
// gpubmc: --arch sm_90 --cluster 2 => error "--cluster goes with --grid"
// gpubmc: --arch sm_90 -DOTHER=cudaLaunchAttributeProgrammaticEvent => error "this attribute of a launch"
// gpubmc: --arch sm_90 -DLIMITS => verified
#ifndef BLOCKS
#define BLOCKS 2
#endif
#ifndef OTHER
#define OTHER cudaLaunchAttributePriority
#endif

__device__ long total;

__global__ void count(long amount) { asm volatile("red.relaxed.cluster.add.u64 [%0], %1;" ::"l"(&total), "l"(amount)); }
__global__ void idle() {}
__global__ void __cluster_dims__(2, 1, 1) paired() {}

int main() {
  cudaLaunchAttribute attributes[2] = {{OTHER}, {cudaLaunchAttributeClusterDimension}};
  attributes[1].val.clusterDim = {BLOCKS, 1, 1};
  cudaLaunchConfig_t configuration = {2, 1, 0, nullptr, attributes, 2};
  cudaLaunchKernelEx(&configuration, count, 'a');
#ifdef LIMITS
  long seen = 0;
  cudaMemcpyFromSymbol(&seen, total);
  assert(seen == 2 * 'a');
  paired<<<3, 1>>>();
  assert(cudaGetLastError() == cudaErrorInvalidClusterSize);
  assert(cudaLaunchKernelExC(&configuration, (void*)paired, nullptr) == cudaSuccess);
  configuration.gridDim.x = attributes[1].val.clusterDim.x = 16;
  assert(cudaLaunchKernelEx(&configuration, paired) == cudaErrorInvalidClusterSize);
  assert(cudaLaunchKernelEx(&configuration, idle) == cudaErrorInvalidClusterSize);
  cudaFuncSetAttribute(idle, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  assert(cudaLaunchKernelEx(&configuration, idle) == cudaSuccess);
  assert(cudaFuncSetAttribute(paired, cudaFuncAttributeRequiredClusterWidth, 4) == cudaErrorNotPermitted);
  int answer = 0;
  assert(cudaOccupancyMaxActiveClusters(&answer, idle, &configuration) == cudaSuccess && answer == 1);
  assert(cudaOccupancyMaxPotentialClusterSize(&answer, paired, &configuration) == cudaSuccess && answer == 2);
  cudaFuncSetAttribute(idle, cudaFuncAttributeClusterDimMustBeSet, 1);
  idle<<<1, 1>>>();
  assert(cudaGetLastError() == cudaErrorInvalidClusterSize);
#endif
  cudaDeviceSynchronize();
}

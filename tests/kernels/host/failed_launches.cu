// A launch that fails checks nothing, so there is no proof unless the program has seen the error.
// gpubmc: '-DDO=k<<<1,1025>>>()' => inconclusive at 26 "no device has such a grid or block"
// gpubmc: '-DDO=k<<<1,5>>>();cudaGetLastError();exit(0)' => inconclusive "__launch_bounds__"
// gpubmc: '-DDO=cudaLaunchKernel(k,1,1,0,49<<10)' => inconclusive "more shared memory"
// gpubmc: '-DDO=return cudaLaunchKernel(k,1,5,0)' => verified
// gpubmc: '-DDO=k<<<1,5>>>();k<<<1,2>>>()' => data-race
// gpubmc: -DDO=cudaFuncSetAttribute(k,cudaFuncAttributeMaxDynamicSharedMemorySize,200<<10) => inconclusive "--arch"
// gpubmc: --arch sm_90 '-DDO=cudaFuncSetAttribute(k,cudaFuncAttributeMaxDynamicSharedMemorySize,200<<10);k<<<1,1,200<<10>>>()' => verified
// gpubmc: '-DDO=meet<<<1,1>>>()' => assertion "not cooperative"
// The same limits hold on the command line.
// gpubmc: --kernel meet --grid 2 => verified
// gpubmc: --kernel meet --block 32,33 => error "at most 1024 threads"
// gpubmc: --kernel meet --grid 1,65536 => error "65535 blocks along y"
// gpubmc: --kernel k --block 5 => error "__launch_bounds__"
// gpubmc: --kernel k --block 1 --arch sm_75 --shared-bytes 65537 => error "at most 65536"
#include <cooperative_groups.h>
#include <stdlib.h>
#ifndef DO
#define DO
#endif

__device__ int cell;
__global__ void __launch_bounds__(4) k() { cell = 1; }
__global__ void meet() { cooperative_groups::this_grid().sync(); }

int main() { DO; }

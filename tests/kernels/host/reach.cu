// Which memory the host and each device can reach, and which call frees it.
// gpubmc: -DDO=*pinned=*managed=both=1;use(pinned);use(managed);use(device) => verified
// gpubmc: -DDO=*device=1 => invalid-access "the host accesses `device`"
// gpubmc: -DDO=use(pageable) => invalid-access "pageable memory"
// gpubmc: -DDO=use(local) => invalid-access "pageable memory"
// gpubmc: -DDO=use(&global) => invalid-access "pageable memory"
// gpubmc: -DDO=use(&variable) => invalid-access "by its address on the host"
// gpubmc: -DDO=variable=1 => invalid-access "by its address on the host"
// gpubmc: -DDO=call_on_device(use) => invalid-access "not to a function of the device"
// gpubmc: -DDO=cudaHostRegister(local,4,0);use(local);cudaHostUnregister(local) => verified
// gpubmc: -DDO=cudaHostRegister(local,4,0);use(local+1) => invalid-access "pageable memory"
// gpubmc: -DDO=cudaHostRegister(local,4,0);cudaHostUnregister(local);use(local) => invalid-access "pageable memory"
// gpubmc: -DDO=cudaSetDevice(1);cudaDeviceEnablePeerAccess(0,0);use(device) => verified
// gpubmc: -DDO=cudaDeviceEnablePeerAccess(1,0);cudaSetDevice(1);use(device) => invalid-access "another device"
// gpubmc: -DDO=cudaMemcpy(device,pageable,4,cudaMemcpyDeviceToHost) => invalid-access "names the host"
// gpubmc: -DDO=cudaMemcpy(local,pageable,4,cudaMemcpyHostToDevice) => invalid-access "names the device"
// gpubmc: -DDO=cudaMemcpy(device,device+1,8,cudaMemcpyDefault) => invalid-access "overlap"
// gpubmc: -DDO=cudaMemset(pageable,0,4) => invalid-access "so the call fails"
// gpubmc: -DDO=cudaMemcpyToSymbol(&variable,local,4) => invalid-access "not a device's variable"
// gpubmc: -DDO=cudaMemcpy(local,made_by_kernel(),4,cudaMemcpyDefault) => invalid-access "in a device's memory"
// gpubmc: -DDO=cudaFree(device);cudaFree(managed);cudaFreeHost(pinned);free(pageable);cudaDeviceReset() => verified
// gpubmc: -DDO=free(pinned) => invalid-access "freed in the wrong way"
// gpubmc: -DDO=free(made_by_kernel()) => invalid-access "freed in the wrong way"
// gpubmc: '-DDO=delete new int[2]' => invalid-access "freed in the wrong way"
// gpubmc: -DDO=cudaFree(pinned) => invalid-access "not of the kind that this call frees"
// gpubmc: -DDO=cudaDeviceReset();*managed=1 => invalid-access "after it is freed"
#include <stdlib.h>

int global;
__device__ int variable;
__managed__ int both;
__managed__ int* made;

__global__ void bump(int* cell) { *cell += atomicAdd(cell, 1); }
__global__ void make() { made = (int*)malloc(4); }
__global__ void call(void (*function)(int*)) { function(nullptr); }

void use(int* cell) { bump<<<1, 1>>>(cell); }
void call_on_device(void (*function)(int*)) { call<<<1, 1>>>(function); }

int* made_by_kernel() {
  make<<<1, 1>>>();
  cudaDeviceSynchronize();
  return made;
}

int main() {
  int *device, *managed, *pinned, *pageable = (int*)malloc(4), local[2];
  cudaMalloc(&device, 12);
  cudaMallocManaged(&managed, 4);
  cudaMallocHost(&pinned, 4);
  DO;
}

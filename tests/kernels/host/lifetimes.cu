// What streams, events and stream-ordered memory allow, and when a copy has really landed.
// gpubmc: -DDO=use(a,cell);cudaStreamDestroy(a);cudaDeviceSynchronize();use(b,cell) => verified
// gpubmc: -DDO=cudaStreamDestroy(a);use(a,cell) => invalid-access "stream after it is destroyed"
// gpubmc: -DDO=cudaEventDestroy(e);cudaEventRecord(e) => invalid-access "event after it is destroyed"
// gpubmc: -DDO=cudaDeviceReset();cudaStreamSynchronize(a) => invalid-access "after its device is reset"
// gpubmc: -DDO=cudaEventRecord(e);assert(!cudaEventElapsedTime(&time,e,e)) => assertion
// gpubmc: -DDO=cudaLaunchHostFunc(a,release,cell) => invalid-access "must not call the runtime"
// gpubmc: -DDO=cudaMallocAsync(&cell,4,a);use(a,cell);cudaFreeAsync(cell,a) => verified
// gpubmc: -DDO=cudaMallocAsync(&cell,4,a);use(b,cell) => data-race
// gpubmc: -DDO=cudaMallocAsync(&cell,4,a);use(a,cell);cudaFree(cell) => invalid-access "after it is freed"
// gpubmc: -DDO=cudaMemcpy(cell,&time,4,cudaMemcpyDefault);time=1;use(0,cell) => verified
// gpubmc: -DDO=cudaMemcpy(cell,&time,4,cudaMemcpyDefault);use(a,cell) => data-race
// gpubmc: -DDO=cudaMemcpy(cell,pinned,4,cudaMemcpyDefault);use(a,cell) => verified
// gpubmc: -DDO=cudaMemcpyAsync(&time,pinned,4,cudaMemcpyDefault,a);time=1 => verified
// gpubmc: -DDO=use(a,cell);cudaSetDevice(1);cudaMalloc(&pinned,4);cudaMemcpy(pinned,cell,4,cudaMemcpyDefault) => verified
__global__ void set(int* cell) { *cell = 1; }
void use(cudaStream_t stream, int* cell) { set<<<1, 1, 0, stream>>>(cell); }
void release(void* cell) { cudaFree(cell); }

int main() {
  int *cell, *pinned;
  cudaMalloc(&cell, 4);
  cudaMallocHost(&pinned, 4);
  cudaStream_t a, b;
  cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
  cudaStreamCreate(&b);
  cudaEvent_t e;
  cudaEventCreate(&e);
  float time = 0;
  DO;
}

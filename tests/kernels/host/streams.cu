// Two kernels write one cell; what lies between their launches decides whether they race.
// gpubmc: -DFIRST=a -DSECOND=a => verified
// gpubmc: -DFIRST=a -DSECOND=b => data-race at 24 "two launches may run at the same time"
// gpubmc: -DFIRST=a -DSECOND=0 => verified
// gpubmc: -DFIRST=0 -DSECOND=a => verified
// gpubmc: -DFIRST=0 -DSECOND=apart => data-race
// gpubmc: -DFIRST=apart -DSECOND=0 => data-race
// gpubmc: -DFIRST=0 -DSECOND=a -DCUDA_API_PER_THREAD_DEFAULT_STREAM => data-race
// gpubmc: -DFIRST=a -DSECOND=b '-DBETWEEN=nothing<<<1,1>>>()' => verified
// gpubmc: -DFIRST=a -DSECOND=b -DBETWEEN=cudaStreamSynchronize(a) => verified
// gpubmc: -DFIRST=a -DSECOND=b -DBETWEEN=cudaStreamSynchronize(b) => data-race
// gpubmc: -DFIRST=apart -DSECOND=b -DBETWEEN=cudaDeviceSynchronize() => verified
// gpubmc: -DFIRST=a -DSECOND=b -DBETWEEN=cudaEventRecord(e,a);cudaStreamWaitEvent(b,e) => verified
// gpubmc: -DFIRST=a -DSECOND=b -DBETWEEN=cudaStreamWaitEvent(b,e);cudaEventRecord(e,a) => data-race
// gpubmc: -DFIRST=a -DSECOND=b -DBETWEEN=cudaEventRecord(e,a);cudaEventSynchronize(e) => verified
// gpubmc: --engine dpor -DFIRST=a -DSECOND=b -DBETWEEN=while(cudaStreamQuery(a)) => verified
// gpubmc: -DFIRST=a -DSECOND=b -DBETWEEN=cudaStreamQuery(a) => data-race
// gpubmc: -DFIRST=0 -DSECOND=0 -DBETWEEN=cudaSetDevice(1) => data-race
// gpubmc: -DFIRST=0 -DSECOND=0 -DBETWEEN=cudaSetDevice(1);cudaDeviceSynchronize() => data-race
#ifndef BETWEEN
#define BETWEEN
#endif

__global__ void set(int* cell, int value) { *cell = value; }
__global__ void nothing() {}

int main() {
  int* cell;
  cudaMallocManaged(&cell, sizeof *cell);
  cudaStream_t a, b, apart;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaEvent_t e;
  cudaEventCreate(&e);
  set<<<1, 1, 0, FIRST>>>(cell, 1);
  BETWEEN;
  set<<<1, 1, 0, SECOND>>>(cell, 2);
}

// A dependent launch overlaps the grid before it in its stream, and nothing else.
// gpubmc: --arch sm_90 => verified
// gpubmc: --arch sm_90 -DWAITS=false => data-race
// gpubmc: -DWAITS=false => data-race
// gpubmc: --arch sm_90 -DWAITS=false -DDEPENDS=0 => verified
// gpubmc: --arch sm_90 -DWAITS=false '-DBETWEEN=cudaStreamSynchronize(stream)' => verified
// gpubmc: --arch sm_90 -DWAITS=false '-DBETWEEN=cudaMemsetAsync(cells + 3, 0, 4, stream)' => verified
// gpubmc: --arch sm_90 -DWAITS=false '-DBETWEEN=cudaEventRecord(event, stream)' => data-race
// gpubmc: --arch sm_90 -DWAITS=false '-DBETWEEN=cudaEventRecord(event, stream), cudaStreamWaitEvent(stream, event)' => verified
// gpubmc: --arch sm_90 -DWAITS=false -DSOURCE=0 => verified
#ifndef WAITS
#define WAITS true
#endif
#ifndef DEPENDS
#define DEPENDS 1
#endif
#ifndef BETWEEN
#define BETWEEN
#endif
#ifndef SOURCE
#define SOURCE 1
#endif

__global__ void step(const int* from, int* to, bool waits) {
  cudaTriggerProgrammaticLaunchCompletion();
  if (waits) cudaGridDependencySynchronize();
  *to = *from + 1;
}

int main() {
  int* cells = nullptr;
  cudaMalloc(&cells, 4 * sizeof *cells);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = DEPENDS;
  const cudaLaunchConfig_t configuration = {1, 1, 0, stream, &attribute, 1};

  cudaMemsetAsync(cells, 0, sizeof *cells, stream);
  cudaLaunchKernelEx(&configuration, step, cells, cells + 1, false);
  BETWEEN;
  cudaLaunchKernelEx(&configuration, step, cells + SOURCE, cells + 2, WAITS);
  int results[3];
  cudaMemcpy(results, cells, sizeof results, cudaMemcpyDeviceToHost);
  assert(results[1] == 1 && results[2] == SOURCE + 1);
}

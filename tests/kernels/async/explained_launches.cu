// gpubmc: --arch sm_90 => data-race "before any `griddepcontrol.wait`"
// gpubmc-repair: --arch sm_90 => 1
__device__ int table, answer;

__global__ void fill() {
  cudaTriggerProgrammaticLaunchCompletion();
  table = 1;
}

__global__ void look_up() { answer = table; }

int main() {
  fill<<<1, 1>>>();
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t launch{1, 1, 0, nullptr, &overlap, 1};
  cudaLaunchKernelEx(&launch, look_up);
  cudaDeviceSynchronize();
}

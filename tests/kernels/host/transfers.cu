// Which calls hold the host up. A kernel writes `managed`, and the host reads it after the call.
// gpubmc: -DCALL=cudaGetLastError() => data-race at 19,29 "a launch does not wait"
// gpubmc: '-DCALL=set<<<1,1>>>(device)' => data-race
// gpubmc: -DCALL=cudaMemcpy(pinned,device,4,cudaMemcpyDeviceToHost) => verified
// gpubmc: -DCALL=cudaMemcpy(device,device+1,4,cudaMemcpyDeviceToDevice) => data-race
// gpubmc: -DCALL=cudaMemcpy(device,device+1,4,cudaMemcpyDefault) => data-race
// gpubmc: -DCALL=cudaMemcpyAsync(pinned,device,4,cudaMemcpyDeviceToHost) => data-race
// gpubmc: -DCALL=cudaMemset(device,0,4) => data-race
// gpubmc: -DCALL=cudaMemset(managed,0,4) => data-race
// gpubmc: -DCALL=cudaMemset(pinned,0,4) => verified
// gpubmc: -DCALL=cudaFree(device) => verified
// gpubmc: -DCALL=cudaFree(0) => data-race
// gpubmc: -DCALL=cudaFree(managed) => invalid-access at 28,29 "after it is freed"
// gpubmc: -DCALL=cudaMemcpy(pinned,device,12,cudaMemcpyDeviceToHost) => invalid-access at 28 "out-of-bounds read"
// A copy is itself an access.
// gpubmc: -DCALL=cudaDeviceSynchronize();cudaMemcpyAsync(managed,device,4,cudaMemcpyDefault) => data-race
// gpubmc: -DCALL=cudaDeviceSynchronize();cudaLaunchHostFunc(0,clear,managed) => data-race
// gpubmc: -DCALL=cudaLaunchHostFunc(0,clear,managed);cudaStreamSynchronize(0) => verified
__global__ void set(int* cell) { *cell = 1; }
void clear(void* cell) { *(int*)cell = 0; }

int main() {
  int *managed, *device, *pinned;
  cudaMallocManaged(&managed, 4);
  cudaMalloc(&device, 8);
  cudaMallocHost(&pinned, 16);
  set<<<1, 1>>>(managed);
  CALL;
  return *managed;
}

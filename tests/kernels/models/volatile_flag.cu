// gpubmc: --grid 2 --block 1 => data-race
// gpubmc: --grid 2 --block 1 --model ptx => verified
// gpubmc: --grid 2 --block 1 --model ptx -DUNFENCED => data-race
// gpubmc: --grid 2 --block 1 --model ptx -DUNFENCED --check assertion => assertion
// gpubmc: --grid 2 --block 1 --model ptx -DSILENT => hang
// gpubmc: --grid 2 --block 1 --model ptx -DSILENT --no-reduce => hang
__device__ int message;
__device__ volatile int is_sent;

__global__ void send() {
  if (blockIdx.x == 0) {
    message = 7;
#ifndef UNFENCED
    __threadfence();
#endif
#ifndef SILENT
    is_sent = 1;
#endif
    return;
  }
  while (is_sent == 0) {
  }
  __threadfence();
  assert(message == 7);
}

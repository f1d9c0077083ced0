// One block posts a message and raises a flag; another waits for the flag and reads the message. The sender's fence
// reaches only its own block, so the receiver may see the flag and still miss the message.
//
// gpubmc: --grid 2 --block 32 => data-race
// gpubmc: --grid 2 --block 32 -DFIXED => verified
// gpubmc: --grid 2 --block 32 --model rc11 => verified
struct Mailbox {
  int message;
  int full;
};

__device__ Mailbox box;

__device__ void post(int message) {
  box.message = message;
#ifdef FIXED
  __threadfence();
#else
  __threadfence_block();
#endif
  atomicExch(&box.full, 1);
}

__global__ void deliver(int* out) {
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) {
    post(42);
  } else {
    while (atomicAdd(&box.full, 0) == 0) {
    }
    __threadfence();
    out[blockIdx.x] = box.message;
  }
}

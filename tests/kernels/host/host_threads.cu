// Each host thread has a current device and a per-thread stream of its own; they share the default stream.
// gpubmc: --engine dpor -DSTREAM=0 => verified
// gpubmc: -DSTREAM=cudaStreamPerThread => data-race
// gpubmc: -DSTREAM=0 -DOWN_DEVICE => data-race
#include <thread>

__managed__ int cell;
__global__ void bump() { ++cell; }

int main() {
  std::thread other([] {
#ifdef OWN_DEVICE
    cudaSetDevice(1);
#endif
    bump<<<1, 1, 0, STREAM>>>();
  });
  bump<<<1, 1, 0, STREAM>>>();
  other.join();
}

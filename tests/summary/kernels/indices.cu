// Indices at the sizes at which they wrap, and sizes that are ranges.
// gpubmc: --kernel scale --grid 8388608 --block 256 --arg n=2147483647 --arg data=any:2147483647 => verified
// gpubmc: --kernel scale --grid 8388609 --block 256 --arg n=2147483647 --arg data=any:2147483647 => invalid-access at 16
// gpubmc: --kernel scale --grid 1..1000000 --block 128 --arg n=0..100000000 --arg data=any:100000000 => verified
// gpubmc: --kernel scale --grid 1..1000000 --block 128 --arg n=0..100000001 --arg data=any:100000000 => invalid-access
// gpubmc: --kernel stride --grid 1..4096 --block 256 --arg n=0..2000000000 --arg data=any:2000000000 => verified
// gpubmc: --kernel stride --grid 4096 --block 256 --arg n=2147483000 --arg data=any:2147483000 => invalid-access at 20
// gpubmc: --kernel rows --grid 64,4096 --block 64 --arg width=1..4096 --arg pitch=4096..8192 => verified
// gpubmc: --kernel rows --grid 64,4096 --block 64 --arg width=1..4096 --arg pitch=4095..8192 => data-race at 25
// gpubmc: --kernel folded --grid 16777216 --block 256 => verified
// gpubmc: --kernel folded --grid 16777217 --block 256 => data-race at 28
// gpubmc: --kernel scale --grid 1,70000 --block 1 => error

__global__ void scale(float* data, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < n) data[at] *= 2;
}

__global__ void stride(float* data, int n) {
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < n; at += gridDim.x * blockDim.x) data[at] = 0;
}

__global__ void rows(float* data, int width, int pitch) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column < width) data[blockIdx.y * pitch + column] = 1;
}

__global__ void folded(char* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

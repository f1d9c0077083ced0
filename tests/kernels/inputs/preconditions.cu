// --assume.
#include <cassert>

// gpubmc: --kernel cover --grid 1..4096 --block 256 --arg n=1..1000000 --assume 'gridDim.x == (n + 255) / 256' --engine summary => verified
// gpubmc: --kernel cover --grid 1..4096 --block 256 --arg n=1..1000000 --assume 'gridDim.x == n / 256' --engine summary => assertion
// gpubmc: --kernel cover --grid 1..3 --block 4 --assume 'n > 0 && gridDim.x == (n + blockDim.x - 1) / blockDim.x' => verified
// gpubmc: --kernel cover --grid 1..2,1..2 --block 2 --arg n=0 --engine smt => inconclusive "too many values"
// gpubmc: --kernel cover --grid 1..40 --block 2 --assume 'n == 1' --engine auto => verified
// gpubmc: --kernel cover --grid 1..40 --block 2 --assume 'n == 1' --engine smt => inconclusive "too many values"
// gpubmc: --kernel cover --grid 1..3 --block 4 --assume 'n > 0' => assertion
__global__ void cover(float* x, int n) {
  assert(gridDim.x * blockDim.x >= n);
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += 1;
}

// gpubmc: --kernel image --grid 64,64 --block 16,16 --arg width=1..1024 --arg height=1..1024 --arg pitch=1..2048 --assume 'pitch >= width' --engine summary => verified
// gpubmc: --kernel image --grid 64,64 --block 16,16 --arg width=1..1024 --arg height=1..1024 --arg pitch=1..2048 --assume 'pitch >= width - 1' --assume 'width > 700' --engine summary => data-race
// gpubmc: --kernel image --block 3,2 --arg pitch=0..9 --assume 'pitch >= width' => verified
// gpubmc: --kernel image --block 3,2 --arg pitch=0..9 --assume 'pitch >= height' => data-race
__global__ void image(float* out, int width, int height, int pitch) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * pitch + x] = 0;
}

// gpubmc: --kernel two --grid 1 --assume 'a > 0' --assume 'b > 0' --assume '(long)a * b <= INT_MAX' --arg b=65536 => verified
// gpubmc: --kernel two --grid 1 --assume 'a > 0' --assume 'b > 0' --arg b=65536 => assertion
// gpubmc: --kernel two --grid 1 --assume '(unsigned)a - 1 < 9' --assume 'a > 5 ? b == 1 : b == min(warpSize, 40)' => verified
// gpubmc: --kernel two --grid 1 --assume 'a > 0 && a < 0' => inconclusive "an assumption fails in every execution"
// gpubmc: --kernel two --grid 1 --arg a=0 --arg b=1 --assume 'a == b' --engine dpor => inconclusive "an assumption fails"
// gpubmc: --kernel two --grid 1 --arg a=1 --arg b=1 --assume 'a == b' --engine dpor => verified
// gpubmc: --kernel two --grid 1 --arg a=1..9 --arg b=1..9 --assume 'a > b' --assume 'b > a' --engine summary => inconclusive "to meet all assumptions"
// gpubmc: --kernel two --grid 1 --assume 'c > 0' => error "--assume 'c > 0': it does not compile as one expression of C: use of undeclared identifier 'c'; it may name a, b, gridDim"
// gpubmc: --kernel two --grid 1 --assume 'a > 0' --assume 'b >' => error "--assume 'b >'"
// gpubmc: --kernel two --grid 1 --assume 'threadIdx.x == 0' => error "undeclared identifier 'threadIdx'"
// gpubmc: --kernel two --grid 1 --assume 'a = 1' => error "must not assign"
// gpubmc: --kernel two --grid 1 --assume 'a > 0, b > 0' => error "it is a list"
// gpubmc: --kernel two --grid 1 --assume 'a) || (b' => error "one expression"
// gpubmc: --kernel two --grid 1 --assume '1); return (0' => error "one expression"
// gpubmc: --kernel two --grid 1 --assume 'a /*' --assume '*/ + b' => error "one expression"
// gpubmc: --kernel two --grid 1 --assume '({ for (;;); 1; })' => error "one expression"
// gpubmc: --kernel two --grid 1 --assume 'f(a)' => error "undeclared"
// gpubmc: --kernel two --grid 1 --assume '' => error "expected an expression"
__global__ void two(int a, int b) { assert(a * b > 0); }

struct Base {
  int rows;
  int hidden;
};

struct Shape : Base {
  short hidden;
  bool flag;
  int sizes[2][2];
  int low : 3;
  unsigned high : 9;
  union {
    unsigned word;
    unsigned char bytes[4];
  };
  float scale;
  float* data;
};

// gpubmc: --kernel fields --grid 1 --arg which=0 --assume 'p.rows == 3 && p.hidden == -2 && p.flag && p.sizes[1][0] == 7' => verified
// gpubmc: --kernel fields --grid 1 --arg which=0 --assume 'p.rows == 3 && p.hidden == -2 && p.flag && p.sizes[0][1] == 7' => assertion
// gpubmc: --kernel fields --grid 1 --arg which=1 --assume 'p.low == -3 && p.high == 300 && p.bytes[3] == 1' => verified
// gpubmc: --kernel fields --grid 1 --arg which=1 --assume 'p.low == -3 && p.high == 300 && p.bytes[2] == 1' => assertion
// gpubmc: --kernel fields --grid 1 --arg which=2 --assume 'p.scale > 1 && on && p.data != NULL && p.data != out' => verified
// gpubmc: --kernel fields --grid 1 --arg which=2 --assume 'p.scale > -1 && on' => assertion
// gpubmc: --kernel fields --grid 1 --assume 'p.cols > 0' => error "no member named 'cols'"
// gpubmc: --kernel fields --grid 1 --assume 'out[0] > 0' => error "a pointer can only be compared"
// gpubmc: --kernel fields --grid 1 --assume '*(int*)out > 0' => error "must not use memory"
__global__ void fields(Shape p, int which, bool on, float* out) {
  if (which == 0) assert(p.rows == 3 && p.hidden == -2 && p.flag && p.sizes[1][0] == 7);
  if (which == 1) assert(p.low == -3 && p.high == 300 && p.word >> 24 == 1);
  if (which == 2) assert(p.scale > 0 && on);
}

// gpubmc-repair: --kernel shift --block 4 --assume 'step == 1' => 1
__global__ void shift(int* out, int step) {
  __shared__ int tile[5];
  tile[threadIdx.x] = 1;
  out[threadIdx.x] = tile[threadIdx.x + step];
}

// Arithmetic of every width, on a value that the compiler cannot fold.
// gpubmc: --block 1 --arg one=1 => verified
// gpubmc: --block 1 --arg one=2 => assertion
struct Bits {
  int low : 3;
  unsigned high : 13;
};

struct Shape {
  __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__device__ int factorial(int n) { return n == 0 ? 1 : n * factorial(n - 1); }

__global__ void compute(int one) {
  assert(static_cast<signed char>(127 + one) == -128 && static_cast<unsigned short>(-one) == 65535);
  assert(-7 / (one + one) == -3 && -7 % (one + one) == -1 && (-8LL >> one) == -4);
  assert((static_cast<unsigned __int128>(one) << 70) * 3 >> 69 == 6);
  assert((6u << (31 + one)) + 1 == one);
  assert(one / 4.0f == 0.25f && static_cast<int>(-2.7 * one) == -2 && one / 3.0f != one / 3.0);
  Bits bits{-one, 8191};
  bits.high += one;
  assert(bits.low == -1 && bits.high == 0);
  Shape plain;
  Square square;
  assert((one == 1 ? &square : &plain)->corners() == 4 && factorial(3 + one) == 24);
  int cells[2] = {3, 4};
  assert(*reinterpret_cast<int*>(reinterpret_cast<size_t>(cells) + 4 * one) == 4);
  switch (one) {
    case 0: assert(false);
    case 1: break;
    default: assert(false);
  }
}

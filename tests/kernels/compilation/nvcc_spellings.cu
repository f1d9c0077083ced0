// What nvcc accepts and clang does not.
// gpubmc: --kernel registers --block 4 => verified
// gpubmc: --kernel constructed --grid 2 --block 2 => verified
// gpubmc: --kernel constructed --block 2 -DRELIES_ON_CONSTRUCTOR => assertion at 47
#define UNROLL _Pragma("unroll")
#define EXPANDED #pragma unroll 2
#define READ_LANE(to) asm("mov.u32 %0, %laneid;" : "=r"(to))

template <class T>
__host__ __device__ [[nodiscard]] constexpr bool fallback(...) {
  return false;
}

__global__ void registers(int* out) {
  int lane, sum;
  READ_LANE(lane);
  asm("{ .reg .u32 %t; mov.u32 %t, %tid.x; add.u32 %0, %t, %%ntid.x; }" : "=r"(sum));
  unsigned field;
  asm("bmsk.clamp.b32 %0, 30, 40;" : "=r"(field));
  assert(field == 0xc0000000 && lane == threadIdx.x && sum == lane + 4);
#pragma unroll
  const int first = 0;
  EXPANDED UNROLL UNROLL for (int at = first; at < 2; ++at) out[2 * lane + at] = 1;
}

struct Counted {
  __device__ Counted() : count(0) {}
  int count;
};
struct Preset {
  static constexpr bool kHolds = true;
  __device__ int get() const {
    if constexpr (this->kHolds) return value;
  }
  int value = 7;
};

__global__ void constructed() {
  __shared__ Counted counted[2], other;
  static __shared__ Preset preset;
  extern __shared__ int sized[2];
  __device__ __shared__ int both;
  if (threadIdx.x == 0) both = preset.value = blockIdx.x;
  sized[threadIdx.x] = 1;
#ifdef RELIES_ON_CONSTRUCTOR
  // No constructor runs.
  assert(counted[threadIdx.x].count == 0);
#endif
  counted[threadIdx.x].count = 1;
  __syncthreads();
  assert(preset.get() == both && counted[1].count == sized[0]);
  assert(__vimax3_s32_relu(-1, -2, -3) == 0 && __viaddmin_u16x2(0x00010002, 0x00010002, 0x00030003) == 0x00020003);
}

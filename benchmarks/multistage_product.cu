// C = A times the transpose of B, in halves, by a pipeline of `cp.async`, `ldmatrix` and `mma`. A block of 256 threads
// makes 128 x 128 of C from its own 128 rows of A, and each iteration takes 32 columns.
// gpubmc: --arch sm_90a --grid 1 --block 256 --arg iterations=4 --arg a=any:16384 --arg b=any:16384 --arg c=any:16384 => verified
// gpubmc: --arch sm_90a --grid 1 --block 256 --arg iterations=4 --arg a=any:16384 --arg b=any:16384 --arg c=any:16384 -DBUG => data-race
#include "hopper.cuh"

constexpr int kTile = 128, kDepth = 32, kStages = 3, kThreads = 256;
constexpr int kChunks = kDepth / 8;  // of 16 bytes, in a row

// The bug lets the copies for this iteration stay in flight.
#ifdef BUG
constexpr int kPending = kStages - 1;
#else
constexpr int kPending = kStages - 2;
#endif

// The chunks of a row are permuted, so that eight rows lie in different banks.
struct Tile {
  __device__ uint4* at(int row, int chunk) { return &chunks[row][chunk ^ row / 2 % kChunks]; }

  __device__ void fetch(const uint16_t* corner, int stride) {
#pragma unroll
    for (int next = threadIdx.x; next < kTile * kChunks; next += kThreads)
      copy_16_bytes(at(next / kChunks, next % kChunks), corner + next / kChunks * stride + next % kChunks * 8);
  }

  // The 16 x 16 elements from there on.
  __device__ uint4 fragment(int row, int chunk) {
    const int lane = threadIdx.x % 32;
    uint4 words;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "r"(in_shared(at(row + lane % 16, chunk + lane / 16)))
                 : "memory");
    return words;
  }

  uint4 chunks[kTile][kChunks];
};

__device__ void accumulate(float4& sums, uint4 a, uint32_t b_low, uint32_t b_high) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
}

__global__ __launch_bounds__(kThreads) void product(const uint16_t* a, const uint16_t* b, float* c, int iterations) {
  __shared__ Tile of_a[kStages], of_b[kStages];
  const int stride = iterations * kDepth, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int top = warp / 4 * 64, left = warp % 4 * 32;  // of the warp's 64 x 32
  const auto fetch = [&](int iteration) {
    if (iteration < iterations) {
      of_a[iteration % kStages].fetch(a + blockIdx.x * kTile * stride + iteration * kDepth, stride);
      of_b[iteration % kStages].fetch(b + iteration * kDepth, stride);
    }
    commit_copies();
  };

  float4 sums[4][4] = {};
  for (int iteration = 0; iteration < kStages - 1; ++iteration) fetch(iteration);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    await_copies<kPending>();
    __syncthreads();
    fetch(iteration + kStages - 1);
#pragma unroll
    for (int chunk = 0; chunk < kChunks; chunk += 2) {
      const uint4 near = of_b[iteration % kStages].fragment(left, chunk);
      const uint4 far = of_b[iteration % kStages].fragment(left + 16, chunk);
#pragma unroll
      for (int down = 0; down < 4; ++down) {
        const uint4 rows = of_a[iteration % kStages].fragment(top + 16 * down, chunk);
        accumulate(sums[down][0], rows, near.x, near.z);
        accumulate(sums[down][1], rows, near.y, near.w);
        accumulate(sums[down][2], rows, far.x, far.z);
        accumulate(sums[down][3], rows, far.y, far.w);
      }
    }
  }

#pragma unroll
  for (int at = 0; at < 16; ++at) {
    const float4 sum = sums[at / 4][at % 4];
    float* first = c + (blockIdx.x * kTile + top + at / 4 * 16 + lane / 4) * kTile + left + at % 4 * 8 + lane % 4 * 2;
    *reinterpret_cast<float2*>(first) = make_float2(sum.x, sum.y);
    *reinterpret_cast<float2*>(first + 8 * kTile) = make_float2(sum.z, sum.w);
  }
}

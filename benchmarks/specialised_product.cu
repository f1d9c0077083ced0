// C = A times the transpose of B, in halves. One warpgroup fetches tiles by TMA, and two multiply them by `wgmma`.
// Each of BLOCKS blocks makes 128 x 128 of C from its own 128 rows of A, and each of ITERATIONS takes 64 columns.
// gpubmc: --arch sm_90a -DITERATIONS=4 -DBLOCKS=4096 => verified
// gpubmc: --arch sm_90a -DITERATIONS=4 -DBUG => data-race
#include <cuda.h>

#include "hopper.cuh"

#ifndef BLOCKS
#define BLOCKS 1
#endif
#ifndef ITERATIONS
#define ITERATIONS 8
#endif

constexpr int kTile = 128, kDepth = 64, kStages = 3, kWarpgroup = 128, kConsumers = 2;
constexpr int kThreads = (1 + kConsumers) * kWarpgroup;

// The bug frees a stage while a product still reads it.
#ifdef BUG
constexpr int kPending = 2;
#else
constexpr int kPending = 1;
#endif

// A row is 128 bytes, and is swizzled as such.
struct Stage {
  uint16_t a[kTile][kDepth], b[kTile][kDepth];
};

struct Pipeline {
  Stage stages[kStages];
  Mbarrier filled[kStages], freed[kStages];
};

__device__ void fetch_box(void* to, const CUtensorMap& map, int column, int row, Mbarrier& barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               :
               : "r"(in_shared(to)), "l"(&map), "r"(column), "r"(row), "r"(in_shared(&barrier))
               : "memory");
}

__device__ uint64_t describe(const uint16_t* corner) {
  constexpr uint64_t kEightRows = 8 * kDepth * sizeof *corner, kSwizzleOf128 = 1;
  return (in_shared(corner) & 0x3ffff) / 16 | uint64_t{1} << 16 | kEightRows / 16 << 32 | kSwizzleOf128 << 62;
}

#define FOUR(at) "+f"(sums[at]), "+f"(sums[at + 1]), "+f"(sums[at + 2]), "+f"(sums[at + 3])
#define SIXTEEN(at) FOUR(at), FOUR(at + 4), FOUR(at + 8), FOUR(at + 12)
#define ALL_SUMS SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)

__device__ __forceinline__ void accumulate(float (&sums)[64], const uint16_t* a, const uint16_t* b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
      "%64, %65, 1, 1, 1, 0, 0;"
      : ALL_SUMS
      : "l"(describe(a)), "l"(describe(b))
      : "memory");
}

__device__ void produce(Pipeline& pipeline, const CUtensorMap& a, const CUtensorMap& b) {
  for (int iteration = 0; iteration < ITERATIONS; ++iteration) {
    const int stage = iteration % kStages;
    pipeline.freed[stage].await(iteration / kStages % 2 ^ 1);
    pipeline.filled[stage].arrive_and_expect(sizeof(Stage));
    fetch_box(pipeline.stages[stage].a, a, iteration * kDepth, blockIdx.x * kTile, pipeline.filled[stage]);
    fetch_box(pipeline.stages[stage].b, b, iteration * kDepth, 0, pipeline.filled[stage]);
  }
}

__device__ void consume(Pipeline& pipeline, int top, float* c) {
  const int rank = threadIdx.x % kWarpgroup;
  float sums[64] = {};
  for (int iteration = 0; iteration < ITERATIONS; ++iteration) {
    const Stage& stage = pipeline.stages[iteration % kStages];
    pipeline.filled[iteration % kStages].await(iteration / kStages % 2);
    asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
#pragma unroll
    for (int column = 0; column < kDepth; column += 16) accumulate(sums, &stage.a[top][column], &stage.b[0][column]);
    asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
    asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(kPending) : "memory");
    if (iteration > 0 && rank == 0) pipeline.freed[(iteration - 1) % kStages].arrive();
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL_SUMS : : "memory");

  float* first = c + (blockIdx.x * kTile + top + rank / 32 * 16 + rank % 32 / 4) * kTile + rank % 4 * 2;
#pragma unroll
  for (int at = 0; at < 64; at += 2)
    *reinterpret_cast<float2*>(first + at / 2 % 2 * 8 * kTile + at / 4 * 8) = make_float2(sums[at], sums[at + 1]);
}

__global__ __launch_bounds__(kThreads) void product(const __grid_constant__ CUtensorMap a,
                                                    const __grid_constant__ CUtensorMap b, float* c) {
  extern __shared__ __align__(1024) Pipeline pipeline[];
  if (threadIdx.x == 0) {
    for (Mbarrier& barrier : pipeline->filled) barrier.init(1);
    for (Mbarrier& barrier : pipeline->freed) barrier.init(kConsumers);
  }
  __syncthreads();
  if (threadIdx.x == 0) produce(*pipeline, a, b);
  if (threadIdx.x >= kWarpgroup) consume(*pipeline, (threadIdx.x / kWarpgroup - 1) * kTile / kConsumers, c);
}

CUtensorMap new_matrix(cuuint64_t rows) {
  const cuuint64_t sizes[] = {ITERATIONS * kDepth, rows}, row_bytes = sizes[0] * sizeof(uint16_t);
  const cuuint32_t box[] = {kDepth, kTile}, steps[] = {1, 1};
  void* elements = nullptr;
  cudaMalloc(&elements, rows * row_bytes);
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, elements, sizes, &row_bytes, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main() {
  float* c = nullptr;
  cudaMalloc(&c, BLOCKS * kTile * kTile * sizeof *c);
  cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Pipeline));
  product<<<BLOCKS, kThreads, sizeof(Pipeline)>>>(new_matrix(BLOCKS * kTile), new_matrix(kTile), c);
  cudaDeviceSynchronize();
}

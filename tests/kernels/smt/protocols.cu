// gpubmc: --kernel bit_lock --grid 64 --block 8 --engine smt => verified
// gpubmc: --kernel bit_lock --grid 2 --block 2 --engine smt -DSLIP=1 => data-race
// gpubmc: --kernel bit_lock --grid 2 --block 2 --engine smt -DSLIP=2 => hang
// gpubmc: --kernel packed_tickets<16> --grid 64 --block 4 --engine smt => verified
// gpubmc: --kernel packed_tickets<16> --grid 3 --block 1 --engine smt -DSLIP=1 => data-race
// gpubmc: --kernel packed_tickets<16> --grid 3 --block 1 --engine smt -DSLIP=2 => assertion
// gpubmc: --kernel carries --grid 4 --block 1 --engine smt => assertion
// gpubmc: --kernel counting_lock --grid 256 --block 4 --engine smt => verified
// gpubmc: --kernel counting_lock --grid 4 --block 1 --engine smt -DSLIP=1 => assertion
// gpubmc: --kernel counting_lock --grid 4 --block 1 --engine smt -DSLIP=2 => assertion
// gpubmc: --kernel accepts_race --grid 64 --block 4 --engine smt => verified
// gpubmc: --kernel accepts_race --grid 64 --block 4 --engine smt --check assertion,hang => verified
// gpubmc: --kernel accepts_race --grid 4 --block 1 --engine smt --all --stats => verified
// gpubmc: --kernel accepts_race --grid 2 --block 2 --engine smt -DSLIP=1 => data-race
// gpubmc: --kernel last_resets --grid 64 --block 64 --engine smt => verified
// gpubmc: --kernel last_resets --grid 3 --block 2 --engine smt -DSLIP=1 => data-race
// gpubmc: --kernel last_resets --grid 3 --block 2 --engine smt -DSLIP=2 => data-race
// gpubmc: --kernel retries --grid 24 --block 1 --engine smt --arg slots=any:24 => verified
// gpubmc: --kernel retries --grid 3 --block 1 --engine smt --arg slots=any:2 => invalid-access
// gpubmc: --kernel retries --grid 3 --block 1 --engine smt -DSLIP=1 => data-race
// gpubmc: --kernel doorway --grid 2 --block 1 --engine smt => verified
// gpubmc: --kernel doorway --grid 2 --block 1 --engine smt -DSLIP=1 => data-race
// gpubmc: --kernel warp_waits --grid 8 --block 32 => verified
// gpubmc: --kernel warp_waits --grid 2 --block 32 -DSLIP=2 => hang
// gpubmc: --kernel reserves --grid 4096 --block 256 --arg out=any:3145728 --engine auto => verified
// gpubmc: --kernel reserves --grid 4096 --block 256 --arg out=any:3145728 -DSLIP=1 --engine auto => data-race
// Each mechanism for kernels that synchronise, at a size that only it reaches, and with the slips that it must not
// pass.
#include <cuda/atomic>

#ifndef SLIP
#define SLIP 0
#endif

constexpr auto kRelaxed = cuda::memory_order_relaxed, kAcquire = cuda::memory_order_acquire;
constexpr auto kRelease = SLIP == 1 ? kRelaxed : cuda::memory_order_release;

__device__ cuda::atomic<unsigned, cuda::thread_scope_device> word, flags[2];
__device__ unsigned total, was_here, parts[64];

__device__ void add_under_lock() {
  while (word.fetch_or(4, kAcquire) & 4) {
  }
  total += threadIdx.x;
  word.fetch_and(SLIP == 2 ? ~2U : ~4U, kRelease);
}

__global__ void bit_lock() { add_under_lock(); }

__global__ void accepts_race() {
  was_here = 1;  // gpubmc-ignore: data-race all write the same
  add_under_lock();
}

__global__ void last_resets() {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = 1;
    cuda::atomic_thread_fence(kRelease, cuda::thread_scope_device);
    is_last = word.fetch_add(1, kAcquire) == gridDim.x - (SLIP == 2 ? 2 : 1);
  }
  __syncthreads();
  if (!is_last) return;
  if (threadIdx.x < gridDim.x) parts[gridDim.x - 1 - threadIdx.x] += 1;
  if (threadIdx.x == 0) word.store(0, kRelaxed);
}

__global__ void retries(int* slots) {
  unsigned place = word.load(kRelaxed);
  while (!word.compare_exchange_strong(place, place + 1, kRelaxed) && SLIP != 1) {
  }
  slots[place] = 1;
}

__global__ void doorway() {
  flags[blockIdx.x].store(1, kRelaxed);
  cuda::atomic_thread_fence(SLIP == 1 ? cuda::memory_order_acq_rel : cuda::memory_order_seq_cst);
  if (flags[1 - blockIdx.x].load(kRelaxed) == 0 && word.fetch_add(1, kRelaxed) < 2) total = 1;
}

__global__ void warp_waits() {
  for (unsigned turn = ~0U; turn != blockIdx.x;) turn = __shfl_sync(~0U, threadIdx.x == 0 ? word.load(kAcquire) : 0, 0);
  if (threadIdx.x != 0) return;
  total += 1;
  word.store(blockIdx.x + (SLIP == 2 ? 2 : 1), kRelease);
}

__global__ void reserves(const unsigned* wanted, int* out) {
  const unsigned count = wanted[blockIdx.x * blockDim.x + threadIdx.x] % 4;
  const unsigned first = atomicAdd(&total, count);
  for (unsigned at = 0; at < count + (SLIP == 1); ++at) out[first + at] = 1;
}

__device__ cuda::atomic<unsigned, cuda::thread_scope_device> two_fields;
__device__ unsigned served;

template <unsigned kBits>
__global__ void packed_tickets() {
  const unsigned mine = two_fields.fetch_add(1 << kBits, cuda::memory_order_relaxed) >> kBits;
  while (two_fields.load(cuda::memory_order_acquire) % (1 << kBits) != mine) {
  }
  ++served;
  const unsigned both = two_fields.fetch_add(1, SLIP == 1 ? cuda::memory_order_relaxed : cuda::memory_order_release);
  assert(SLIP != 2 || both != (3 << kBits));
}

// The fourth addition to the low field changes the high one.
__global__ void carries() {
  two_fields.fetch_add(1, cuda::memory_order_relaxed);
  if (blockIdx.x == 0) assert(two_fields.fetch_add(4, cuda::memory_order_relaxed) >> 2 == 0);
}

__device__ cuda::atomic<unsigned, cuda::thread_scope_device> last_count;

// The slips look at the count above the lock bit, the second by way of another word.
__global__ void counting_lock() {
  while ((two_fields.fetch_or(1, cuda::memory_order_acquire) & 1) != 0) {
  }
  ++served;
  const unsigned count = two_fields.fetch_add(1, cuda::memory_order_release);
  assert(SLIP != 1 || count != 5);
  if (SLIP == 2) assert(last_count.exchange(count, cuda::memory_order_relaxed) != 5);
}

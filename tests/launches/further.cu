// Bugs that only one of several launches has, or that rest on what other code has written.
#define REVERSE(lacks_barrier)           \
  __shared__ float tile[64];             \
  tile[threadIdx.x] = data[threadIdx.x]; \
  if (!(lacks_barrier)) __syncthreads(); \
  data[threadIdx.x] = tile[63 - threadIdx.x]

// scan: violation | pass=5
__global__ void sixth_pass(float* data, int pass) { REVERSE(pass == 5); }

// scan: violation | scale=2
__global__ void second_scale(float* data, float scale) { REVERSE(scale > 1.5f); }

// scan: violation | @in
__global__ void then_in_place(const float* in, float* out) { out[threadIdx.x] = in[63 - threadIdx.x]; }

// scan: violation | any:32
__global__ void then_shorter(float* data) { data[threadIdx.x] = 1; }

// scan: violation | invalid-access
__global__ void then_less_shared(float* data) {
  extern __shared__ float room[];
  room[threadIdx.x] = data[threadIdx.x];
}

// scan: inconclusive | long loop
__global__ void late_pass(float* data, int pass) { REVERSE(pass == 400); }

// scan: verified | pass=any
__global__ void any_pass(float* data, int pass) { REVERSE(pass > 0 && pass < 0); }

// scan: conditional | long loop
__global__ void late_overrun(float* data, int pass) { data[pass < 400 ? 0 : 64] = 1; }

// scan: conditional | long loop
__global__ void growing_grid(float* data) { atomicAdd(data, 1); }

// scan: verified
__global__ void repeated(float* data) { REVERSE(false); }

// scan: inconclusive | long loop
__global__ void last_pass(float* data, int pass, bool is_last) { REVERSE(is_last); }

// scan: conditional | long loop
__global__ void chosen_late(float* data, int mode) { REVERSE(mode == 7); }

// scan: conditional | long loop
__global__ void in_short_inner_loop(float* data, int pass) { REVERSE(pass == 50); }

// scan: inconclusive | long loop
__global__ void given_a_sum(float* data, int sum) { REVERSE(sum == 7); }

// scan: inconclusive | long loop
__global__ void given_later_sums(float* data, int sum) { REVERSE(sum == 50); }

// scan: inconclusive | long loop
__global__ void open_trip_count(float* data, int pass) { REVERSE(pass == 100); }

// scan: conditional | long loop
__global__ void deep_recursion(float* data, int depth) { REVERSE(depth == 400); }

// scan: violation | any:64+32
__global__ void past_inner_pointer(float* data) { data[threadIdx.x] = 1; }

// scan: verified | any:64+32
__global__ void before_inner_pointer(float* data) { data[int(threadIdx.x) - 32] = 1; }

// scan: violation | <<<1, 8>>>
__global__ void timed_at_last_size(float* data) { data[blockDim.x == 8 ? 0 : threadIdx.x] = threadIdx.x; }

// scan: error | pass=5
__global__ void further_is_undecided(float* data, int pass) {
  if (pass == 5) asm volatile("no.such.instruction;");
}

// scan: inconclusive | no caller was seen
__global__ void also_exported(float* data, int mode) { REVERSE(mode == 7); }

// scan: violation | tiles=4
__global__ void rounded_up(float* data, int tiles) { REVERSE(tiles == 4); }

__device__ int mode = 0, stage, offset = 1;

// scan: conditional | `mode` has its initial value
__global__ void set_by_host(float* data) { REVERSE(mode == 1); }

// scan: verified
__global__ void advance() { stage = 1; }

// scan: conditional | `stage` has its initial value
__global__ void set_by_kernel(float* data) { REVERSE(stage == 1); }

// scan: verified | --unknown
__global__ void adds_variable(float* data) { data[threadIdx.x] += offset; }

// scan: violation
__global__ void filled_elsewhere(float* data, const int* flags) { REVERSE(flags[0] == 7); }

// scan: verified
__global__ void write_through(int** table) { table[0][0] = 7; }

// scan: violation
__global__ void filled_indirectly(float* data, const int* flags) { REVERSE(flags[0] == 7); }

int unknown_count();
static void choose(float* data, int mode) { chosen_late<<<1, 64>>>(data, mode); }
static void recurse(float* data, int depth) {
  deep_recursion<<<1, 64>>>(data, depth);
  if (depth < 500) recurse(data, depth + 1);
}

void fill(int* flags);
void exported(float* data) { also_exported<<<1, 64>>>(data, 7); }

template <class T>
T* zeros(size_t count) {
  T* buffer = nullptr;
  cudaMalloc(&buffer, count * sizeof(T));
  cudaMemset(buffer, 0, count * sizeof(T));
  return buffer;
}

int main() {
  float *data, *other, *shorter;
  cudaMalloc(&data, 256);
  cudaMalloc(&other, 256);
  cudaMalloc(&shorter, 128);
  for (int pass = 0; pass < 9; ++pass) sixth_pass<<<1, 64>>>(data, pass);
  for (int pass = 0; pass < 2; ++pass) {
    second_scale<<<1, 64>>>(data, 1.0f + pass);
    then_in_place<<<1, 64>>>(data, pass == 0 ? other : data);
    then_shorter<<<1, 64>>>(pass == 0 ? data : shorter);
    then_less_shared<<<1, 64, (256 >> pass)>>>(data);
  }
  for (int pass = 0; pass < 500; ++pass) {
    late_pass<<<1, 64>>>(data, pass);
    any_pass<<<1, 64>>>(data, pass);
    late_overrun<<<1, 1>>>(data, pass);
    growing_grid<<<pass + 1, 1>>>(data);
  }
  for (int pass = 0; pass < 500; ++pass) repeated<<<1, 64>>>(data);
  for (int pass = 0; pass < 100; ++pass) last_pass<<<1, 64>>>(data, pass, pass == 99);
  choose(data, 0);
  for (int pass = 0; pass < 100; ++pass) {
    if (pass == 99) choose(data, 7);
  }
  for (int pass = 0; pass < 60; ++pass) {
    for (int step = 0; step < 10; ++step) {
      if (step == 9) in_short_inner_loop<<<1, 64>>>(data, pass);
    }
  }
  int sum = 0;
  for (int at = 0; at < 700; ++at) sum += at % 100 == 0;
  given_a_sum<<<1, 64>>>(data, sum);
  for (int pass = 0; pass < 60; ++pass) {
    sum = -10;
    for (int step = 0; step < 10; ++step) ++sum;
    given_later_sums<<<1, 64>>>(data, pass + sum);
  }
  for (int pass = 0, count = unknown_count(); pass < count; ++pass) open_trip_count<<<1, 64>>>(data, pass);
  past_inner_pointer<<<1, 64>>>(data + 32);
  before_inner_pointer<<<1, 64>>>(data + 32);
  for (int size = 1; size <= 8; ++size) {
    for (int round = 0; round < 100; ++round) timed_at_last_size<<<1, size>>>(data);
  }
  for (int pass = 0; pass < 9; ++pass) further_is_undecided<<<1, 64>>>(data, pass);
  also_exported<<<1, 64>>>(data, 0);
  float items = 100;
  rounded_up<<<1, 64>>>(data, ceilf(items / 32));

  const int one = 1;
  cudaMemcpyToSymbol(mode, &one, sizeof one);
  cudaMemcpyToSymbol(offset, &one, sizeof one);
  set_by_host<<<1, 64>>>(data);
  advance<<<1, 1>>>();
  set_by_kernel<<<1, 64>>>(data);
  adds_variable<<<1, 64>>>(data);

  int* flags = zeros<int>(4);
  fill(flags);
  filled_elsewhere<<<1, 64>>>(data, flags);
  int* target = zeros<int>(4);
  int** table = zeros<int*>(1);
  cudaMemcpy(table, &target, sizeof target, cudaMemcpyHostToDevice);
  write_through<<<1, 1>>>(table);
  filled_indirectly<<<1, 64>>>(data, target);
  recurse(data, 0);
}

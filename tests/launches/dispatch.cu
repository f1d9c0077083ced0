// Launchers that choose a kernel's constants in the ways that hosts do. Only one choice lacks its barrier.
#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#define LACKS_BARRIER_IF(condition)  \
  __shared__ float tile[256];        \
  tile[threadIdx.x] = 0;             \
  if (!(condition)) __syncthreads(); \
  for (int at = threadIdx.x; at < n; at += blockDim.x) row[at] = tile[blockDim.x - 1 - threadIdx.x]

// scan: violation | <<<1, 256>>>
__global__ void block_by_ternary(float* row, int n, int mode) { LACKS_BARRIER_IF(blockDim.x == 256); }

void launch_block_by_ternary(float* row, int n) {
  const int threads = n > 70000 ? 256 : 64;
  block_by_ternary<<<1, threads>>>(row, n, 0);
}

// scan: violation | mode=6
__global__ void mode_by_ternaries(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 6); }

void launch_mode_by_ternaries(float* row, int n, bool masked, bool scaled) {
  mode_by_ternaries<<<1, 64>>>(row, n, (masked ? 2 : 0) | (scaled ? 4 : 0));
}

// scan: violation | mode=5
__global__ void two_choices(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 5 && blockDim.x == 128); }

void launch_two_choices(float* row, int n, bool exact, bool wide) {
  int mode = 0;
  int threads = 64;
  if (exact) mode = 5;
  if (wide) threads = 128;
  two_choices<<<1, threads>>>(row, n, mode);
}

// scan: violation | mode=7
__global__ void capped(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 7); }

void launch_capped(float* row, int n) { capped<<<1, 64>>>(row, n, std::min(7, 1 + n / 50000)); }

// scan: violation | mode=8
__global__ void found_in_hash_table(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 8); }

void launch_found_in_hash_table(float* row, int n, int width) {
  static const std::unordered_map<int, int> modes{{32, 1}, {48, 8}, {256, 2}};
  const auto found = modes.find(width);
  found_in_hash_table<<<1, 64>>>(row, n, found != modes.end() ? found->second : 0);
}

// scan: verified | mode=2
__global__ void found_in_tree(float* row, int n, int mode) { LACKS_BARRIER_IF(mode > 2); }

void launch_found_in_tree(float* row, int n, int width) {
  static const std::map<int, int> modes{{32, 0}, {48, 1}, {256, 2}};
  found_in_tree<<<1, 64>>>(row, n, modes.at(width));
}

// scan: violation | mode=4
__global__ void by_remainder(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 4); }

void launch_by_remainder(float* row, int n) {
  int mode = 0;
  if (n > 3000 && n % 112 == 16) mode = 4;
  by_remainder<<<1, 64>>>(row, n, mode);
}

// scan: violation | mode=4
__global__ void by_product(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 4); }

void launch_by_product(float* row, int n, int rows) {
  if (rows > 50 || n > 5000) return;
  int mode = 0;
  if (rows * n > 200000) mode = 4;
  by_product<<<1, 64>>>(row, n, mode);
}

// scan: violation | mode=4
__global__ void by_logarithm(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 4); }

void launch_by_logarithm(float* row, int n) {
  int mode = 0;
  if (static_cast<int>(std::ceil(std::log2(n))) == 10) mode = 4;
  by_logarithm<<<1, 64>>>(row, n, mode);
}

// scan: verified | more paths than were searched
__global__ void never_taken(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 4); }

void launch_never_taken(float* row, int n) {
  int mode = 0;
  if (std::log2(n) > 40) mode = 4;
  never_taken<<<1, 64>>>(row, n, mode);
}

// scan: violation | mode=4
__global__ void by_written_entry(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 4); }

void launch_by_written_entry(float* row, int n, unsigned axis) {
  int modes[3] = {};
  modes[axis % 3] = 4;
  by_written_entry<<<1, 64>>>(row, n, modes[1]);
}

// scan: violation | mode=12
__global__ void by_search(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 12); }

void launch_by_search(float* row, int n, int width) {
  static const int widths[] = {8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160};
  int mode = 0;
  for (int at = 0; at < 13; ++at) {
    if (width == widths[at]) mode = at;
  }
  by_search<<<1, 64>>>(row, n, mode);
}

// scan: violation | mode=9
__global__ void by_row_and_column(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 9); }

void launch_by_row_and_column(float* row, int n, int rows) {
  static const int modes[3][3] = {{0, 0, 1}, {0, 1, 1}, {1, 1, 9}};
  by_row_and_column<<<1, 64>>>(row, n, modes[n < 100 ? 0 : n < 1000 ? 1 : 2][rows < 4 ? 0 : rows < 16 ? 1 : 2]);
}

// scan: violation | tile
__global__ void without_pitch(float* rows, int n, int pitch, int mode) {
  float* row = rows + blockIdx.x * pitch;
  LACKS_BARRIER_IF(mode == 4);
}

void launch_without_pitch(float* rows, int n, int pitch) {
  without_pitch<<<1, 64>>>(rows, n, pitch, 0);
  if (pitch == 0) without_pitch<<<1, 64>>>(rows, n, pitch, 4);
}

// The search makes no input negative, and must say that it has left the branch.
// scan: verified | more paths than were searched
__global__ void by_sign(float* row, int n, int mode) { LACKS_BARRIER_IF(mode == 4); }

void launch_by_sign(float* row, int n, int axis) {
  int mode = 0;
  if (axis < 0) mode = 4;
  by_sign<<<1, 64>>>(row, n, mode);
}

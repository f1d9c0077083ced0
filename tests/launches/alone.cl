// Kernels that nothing launches.

// scan: verified | no launch
kernel void elementwise(global float* data, int n) {
  const int at = get_global_id(0);
  if (at < n) data[at] += 1;
}

// scan: verified | 16x16
kernel void transposes(global const float* in, global float* out) {
  local float tile[16][16];
  const int x = get_local_id(0), y = get_local_id(1);
  const int base = get_group_id(0) * 256;
  tile[y][x] = in[base + y * 16 + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[base + y * 16 + x] = tile[x][y];
}

// scan: verified | , 48>>>
__attribute__((reqd_work_group_size(48, 1, 1))) kernel void required(global float* data) {
  data[get_group_id(0) * 48 + get_local_id(0)] = 0;
}

// scan: violation | data-race
kernel void lacks_barrier(global float* data, local float* sums) {
  const int lane = get_local_id(0);
  sums[lane] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
    if (lane < half_size) sums[lane] += sums[lane + half_size];
  }
  if (lane == 0) data[get_global_id(0)] = sums[0];
}

// Kernels that barriers alone keep in order, for all input data. They are OpenCL 1.2, so that Oclgrind can run them.
// gpubmc: --kernel tree_sum --grid 32 --block 256 => verified
// gpubmc: --kernel tree_sum --grid 32 --block 256 -DBUG => data-race
// gpubmc: --kernel tiled_product --grid 2,2 --block 16,16 => verified
// gpubmc: --kernel tiled_product --grid 2,2 --block 16,16 -DBUG => data-race
// gpubmc: --kernel histogram --grid 32 --block 256 => verified
// gpubmc: --kernel histogram --grid 32 --block 256 -DBUG => data-race
#define GROUP 256
#define TILE 16

// The barrier that the bug leaves out.
#ifdef BUG
#define CRUCIAL_BARRIER()
#else
#define CRUCIAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif

kernel void tree_sum(global const float* terms, global float* group_sums) {
  local float tree[GROUP];
  const uint node = get_local_id(0);
  tree[node] = terms[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint width = GROUP / 2; width > 0; width /= 2) {
    if (node < width) tree[node] += tree[node + width];
    CRUCIAL_BARRIER();
  }
  if (node == 0) group_sums[get_group_id(0)] = tree[0];
}

// The matrices are square, with one work-item for each element of the product.
kernel void tiled_product(global const float* left, global const float* right, global float* product) {
  local float left_tile[TILE][TILE], right_tile[TILE][TILE];
  const uint side = get_global_size(0), column = get_global_id(0), row = get_global_id(1);
  const uint x = get_local_id(0), y = get_local_id(1);
  float dot_product = 0;
  for (uint start = 0; start < side; start += TILE) {
    left_tile[y][x] = left[row * side + start + x];
    right_tile[y][x] = right[(start + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint along = 0; along < TILE; ++along) dot_product += left_tile[y][along] * right_tile[along][x];
    CRUCIAL_BARRIER();
  }
  product[row * side + column] = dot_product;
}

// Each work-group counts in a private copy of the bins, which it then adds to the global ones.
kernel void histogram(global const uchar* pixels, global uint* bins) {
  local uint own[GROUP];
  const uint bin = get_local_id(0);
  own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&own[pixels[get_global_id(0)]]);
  CRUCIAL_BARRIER();
  atomic_add(&bins[bin], own[bin]);
}

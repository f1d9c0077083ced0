// An inclusive prefix sum within each work-group. The sums are in local memory, so the barriers must name local memory.
//
// gpubmc: --grid 4 --block 64 => verified
// gpubmc: --grid 4 --block 64 -DFLAGS=CLK_GLOBAL_MEM_FENCE => data-race at 13,16 "CLK_LOCAL_MEM_FENCE"
// gpubmc: --grid 1 --block 128 => invalid-access at 13
#ifndef FLAGS
#define FLAGS CLK_LOCAL_MEM_FENCE
#endif

kernel void prefix_sum(global const int* in, global int* out) {
  local int sums[64];
  const size_t me = get_local_id(0);
  sums[me] = in[get_global_id(0)];
  for (size_t reach = 1; reach < get_local_size(0); reach *= 2) {
    barrier(FLAGS);
    const int left = me >= reach ? sums[me - reach] : 0;
    barrier(FLAGS);
    sums[me] += left;
  }
  out[get_global_id(0)] = sums[me];
}

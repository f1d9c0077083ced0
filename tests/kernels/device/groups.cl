// OpenCL's sub-groups and work-group functions.
// gpubmc: --kernel swap --block 4 --warp-size 2 => verified
// gpubmc: --kernel swap --block 4 --warp-size 2 -DREACH=2 => data-race at 21,23
// gpubmc: --kernel swap --block 2 '-DMEET=sub_group_barrier(CLK_GLOBAL_MEM_FENCE)' => data-race
// gpubmc: --kernel swap --block 2 '-DMEET=sub_group_any(1)' => data-race
// gpubmc: --kernel swap --block 2 '-DMEET=work_group_reduce_add(1)' => data-race
// gpubmc: --kernel count --block 2 --warp-size 2 => verified
// gpubmc: --kernel count --block 3 --warp-size 2 => scope-race at 27
// gpubmc: --kernel values --block 3,2 --warp-size 4 => verified
// gpubmc: --kernel some_items --block 2 => barrier-divergence at 44 "which has exited"
#ifndef REACH
#define REACH 1
#endif
#ifndef MEET
#define MEET sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#endif

kernel void swap(global int* out) {
  local int cells[4];
  const size_t me = get_local_id(0);
  cells[me] = 1;
  MEET;
  out[me] = cells[me ^ REACH];
}

kernel void count(global atomic_int* total) {
  atomic_fetch_add_explicit(total, 1, memory_order_relaxed, memory_scope_sub_group);
}

kernel void values() {
  const int me = get_local_linear_id(), lane = me % 4, first = me - lane, size = me < 4 ? 4 : 2;
  assert(get_sub_group_local_id() == lane && get_sub_group_id() == me / 4 && get_sub_group_size() == size);
  assert(get_num_sub_groups() == 2 && get_max_sub_group_size() == 4);
  assert(sub_group_broadcast(me, 1) == first + 1 && sub_group_shuffle_xor(me, 1) == (me ^ 1));
  assert(sub_group_any(me == 5) == (me >= 4) && sub_group_all(me != 5) == (me < 4));
  assert(sub_group_reduce_add(1.5f) == 1.5f * size && sub_group_scan_exclusive_add(2) == 2 * lane);
  assert(sub_group_scan_inclusive_min(-me) == -me && sub_group_reduce_max((uint)-me) == (me < 4 ? -1 : -4));
  assert(work_group_any(me == 5) && !work_group_all(me != 5) && work_group_broadcast(me * 0.5f, 1, 1) == 2);
  assert(work_group_reduce_add(me) == 15 && work_group_scan_inclusive_add(me) == me * (me + 1) / 2);
  assert(work_group_scan_exclusive_max(me) == (me == 0 ? INT_MIN : me - 1));
}

kernel void some_items(global int* out) {
  if (get_local_id(0) == 0) *out = work_group_reduce_add(1);
}

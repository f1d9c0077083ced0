// Which address spaces an atomic or a fence synchronises, and what a sub-group function needs.
// gpubmc: --kernel by_atomics --block 2 --arg flag=0 --engine both -DGIVE=memory_order_seq_cst -DTAKE=memory_order_seq_cst => verified
// gpubmc: --kernel by_atomics --block 2 --arg flag=0 --engine both -DGIVE=memory_order_release -DTAKE=memory_order_seq_cst => data-race "only its own address space"
// gpubmc: --kernel by_fences --block 2 --arg flag=0 --engine both -DFLAGS=3 => verified
// gpubmc: --kernel by_fences --block 2 --arg flag=0 --engine both -DFLAGS=CLK_LOCAL_MEM_FENCE => data-race "flags of both"
// gpubmc: --kernel narrow_barrier --block 2 --warp-size 1 => data-race
// gpubmc: --kernel two_calls --block 2 => barrier-divergence
// gpubmc: --kernel some_finish --block 3 => barrier-divergence
// gpubmc: --kernel some_finish --block 2 => verified
// gpubmc: --kernel two_sources --block 2 => barrier-divergence
// gpubmc: --kernel lanes --block 4 => verified
#ifdef GIVE
kernel void by_atomics(global atomic_int* flag, global int* out) {
  local int message;
  if (get_local_id(0) == 0) {
    message = 1;
    atomic_store_explicit(flag, 1, GIVE);
  } else if (atomic_load_explicit(flag, TAKE)) {
    *out = message;
  }
}
#endif

#ifdef FLAGS
kernel void by_fences(global int* flag, global int* out) {
  local int message;
  if (get_local_id(0) == 0) {
    message = 1;
    mem_fence(FLAGS);
    atomic_inc(flag);
  } else if (atomic_or(flag, 0)) {
    mem_fence(FLAGS);
    *out = message;
  }
}
#endif

kernel void narrow_barrier(global int* cells) {
  cells[get_local_id(0)] = 1;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
  cells[1 - get_local_id(0)] = 2;
}

kernel void two_calls(global int* out) {
  out[get_local_id(0)] = get_local_id(0) == 0 ? sub_group_any(1) : sub_group_any(0);
}

kernel void some_finish(global int* out) {
  if (get_local_id(0) < 2) out[get_local_id(0)] = sub_group_reduce_add(1);
}

kernel void two_sources(global int* out) { out[get_local_id(0)] = work_group_broadcast(1, 1 - get_local_id(0)); }

int own_lane() { return get_local_id(0); }
kernel void lanes(global int4* vector, global int* out) {
  (*vector)[own_lane()] = 1;
  out[own_lane()] = (*vector)[own_lane()];
}

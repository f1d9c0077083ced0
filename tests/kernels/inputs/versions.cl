// One lane of a vector is a location of its own, in each version of OpenCL C.
// gpubmc: --std CL1.2 --block 2 => verified
// gpubmc: --std 2.0 --block 2 => verified
// gpubmc: --block 2 --arg scratch=any:2 => verified
// gpubmc: --block 2 --arg scratch=any:1 => invalid-access
// gpubmc: --block 3 => data-race
kernel void lanes(global int4* vector, local int* scratch, global int* count) {
  const size_t id = get_local_id(0);
  scratch[id] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0) {
    vector->x = scratch[1];
  } else {
    vector->zw = (int2)(scratch[0]);
  }
  atomic_inc(count);
}

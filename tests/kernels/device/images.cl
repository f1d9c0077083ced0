// gpubmc: --kernel copy --block 2,2 => verified
// gpubmc: --kernel copy --block 2,2 --grid 2 => data-race at 17
// gpubmc: --kernel copy --block 2,2 --arg out.height=1 => invalid-access at 17
// gpubmc: --kernel copy --block 2,2 --arg in=@out => data-race
// gpubmc: --kernel values --block 1 --arg in=1,2,3,4,5,6,7,8 --arg in.width=2 --arg in.height=1 => verified
// gpubmc: --kernel exchange --block 2 --arg flags=4 => verified
// gpubmc: --kernel exchange --block 2 --arg flags=1 => data-race at 29,31
// gpubmc: --kernel values --block 1 --arg in.width=0 => error "a size is at least 1"
constant sampler_t kBorder = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

float4 blur(read_only image2d_t in, sampler_t sampler, int2 at) {
  return read_imagef(in, sampler, at) + read_imagef(in, kBorder, at - 1);
}

kernel void copy(read_only image2d_t in, write_only image3d_t out, sampler_t sampler) {
  const int2 at = (int2)(get_local_id(0), get_local_id(1));
  if (at.x < get_image_width(out)) write_imagef(out, (int4)(at, at.x, 0), blur(in, sampler, at));
}

kernel void values(read_only image2d_t in) {
  const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
  assert(read_imagei(in, (int2)(1, 0)).z == 7 && read_imagei(in, kBorder, (int2)(2, 0)).x == 0);
  assert(read_imageui(in, repeat, (float2)(-0.25f, 0)).x == 5 && get_image_dim(in).x == 2);
}

kernel void exchange(read_write image1d_array_t cells, int flags) {
  const int own = get_local_id(0);
  const int2 at = (int2)(0, own);
  write_imagei(cells, at, (int4)own);
  work_group_barrier(flags);
  assert(read_imagei(cells, (int2)(0, 1 - own)).w == 1 - own);
}

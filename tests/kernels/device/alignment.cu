// A vector is loaded and stored whole, and so needs its own alignment, not just that of its lanes.
// gpubmc: --block 2 --arg from=4 --arg to=2 => verified
// gpubmc: --block 2 --arg from=2 --arg to=2 => invalid-access at 6 "misaligned read"
// gpubmc: --block 2 --arg from=4 --arg to=1 => invalid-access at 7 "misaligned write"
__global__ void copy(const float* in, float* out, int from, int to) {
  const float4 v = __ldg(reinterpret_cast<const float4*>(in + from) + threadIdx.x);
  reinterpret_cast<float2*>(out + to)[threadIdx.x] = make_float2(v.x, v.w);
}

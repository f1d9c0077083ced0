// An accepted race leaves every other obstacle to a proof in place.
// gpubmc: --block 4 => verified
// gpubmc: --block 8 -DMASKS => inconclusive "there may be others"
// gpubmc: --block 2 -DFLOATS => inconclusive "floating-point"
// gpubmc: --block 2 -DFLOATS --arg x=3 => data-race at +13
// gpubmc: --block 2 -DEMPTY => inconclusive "assumption"
// gpubmc: --block 2 -DSAME_WORD => data-race at +15
// gpubmc: --block 2 -DUNKNOWN --engine dpor => inconclusive "there may be others"
// gpubmc: --block 2 -DUNKNOWN => data-race at +16
__global__ void k(int* done, int* out, float x, int n) {
  // gpubmc-ignore: data-race every thread writes the same value
  *done = 1;
#if defined(MASKS)
  if (__activemask() == 0x3c) *out = 1;
#elif defined(FLOATS)
  const float cube = x * x * x;
  const bool is_three = cube == 27.f;
  if (is_three) *out = 1;
#elif defined(EMPTY)
  __builtin_assume(n > 2 && n < 1);
#elif defined(SAME_WORD)
  if (n == 0) *out = 2;
  if (threadIdx.x == 0) *out = 3;  // gpubmc-ignore: data-race only this access
#elif defined(UNKNOWN)
  if (n == 123456) *out = 1;
#endif
}

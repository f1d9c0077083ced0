// Files each key under its hash. Without an atomic claim on the slot this races, but only for keys that collide: the
// checker finds such keys itself.
//
// gpubmc: --block 4 --arg table=zeros:64 => data-race
// gpubmc: --block 4 --arg table=zeros:64 --arg keys=1,2,3,4 => verified
// gpubmc: --block 4 --arg table=zeros:64 -DFIXED => verified
// gpubmc: --block 4 --arg table=zeros:60 -DFIXED => invalid-access
__global__ void insert(const unsigned* keys, unsigned* table) {
  const unsigned key = keys[threadIdx.x];
  const unsigned slot = (key * 37 + 11) % 64;
#ifdef FIXED
  atomicCAS(&table[slot], 0, key);
#else
  table[slot] = key;
#endif
}

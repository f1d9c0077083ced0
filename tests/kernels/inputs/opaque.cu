// gpubmc: --block 2 => error at 17 "pass --opaque 'lib::pick<int>' if it touches no memory"
// gpubmc: --block 2 --opaque lib::pick --opaque bounds => data-race at 17
// gpubmc: --block 1 --opaque pick --opaque bounds => assertion at 18
// gpubmc: --block 1 --opaque pick --opaque bounds -DNDEBUG --opaque unused => verified
// A function that is modelled stays so.
// gpubmc: --block 1 --opaque pick --opaque bounds -DNDEBUG --opaque free --arg out=any:2 -DFREE => invalid-access
namespace lib {
template <class T>
__device__ T pick(const T*);
}
struct Bounds {
  int low, high;
};
extern "C" __device__ Bounds bounds(int*);

__global__ void kernel(int* out) {
  out[lib::pick(out) & 1] = 1;
  assert(bounds(out).high != 7);
#ifdef FREE
  free(out + 1);
#endif
}

// The result is returned in memory, over what was there.
// gpubmc: --opaque table -DHOST => assertion at +9
#ifdef HOST
struct Table {
  long cells[4];
};
Table table();
int main() {
  Table own = {};
  own = table();
  assert(own.cells[3] == 0);
}
#endif

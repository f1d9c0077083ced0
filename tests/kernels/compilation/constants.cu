// A __constant__ variable holds any values unless its definition has an initialiser, however that is written.
// gpubmc: --block 1 --kernel initialised => verified
// gpubmc: --block 1 --kernel unset => assertion
#define ZEROED(name) __constant__ int name = 0

ZEROED(by_macro);
// clang-format off
__constant__ int table[2]
    = {0, 0}, beside;
// clang-format on
__constant__ struct settings {
  int size;
} settings;

__global__ void initialised() { assert(by_macro == 0 && table[1] == 0); }
__global__ void unset() { assert(beside == 0 || settings.size == 0); }

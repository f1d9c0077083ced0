// Arguments are as wide as the report says: bit-fields, unions, bfloat16, and pointers that are null or shared.
// gpubmc: --kernel bits --block 1 --arg m.mode=5 => assertion at 30
// gpubmc: --kernel bits --block 1 --arg m=5,-3,700 => verified
// gpubmc: --kernel bits --block 1 --arg m.mode=8 => error "outside the type's range"
// gpubmc: --kernel listed_bits --block 1 --arg m=5,-3,700,1,0,2 => verified
// gpubmc: --kernel either --block 1 --arg v.is_number=1 => assertion at 45
// gpubmc: --kernel either --block 1 --arg v.is_number=1 --arg v.number=3 => verified
// gpubmc: --kernel either --block 1 --arg v.is_number=0 --arg v.cells=zeros:1 => verified
// gpubmc: --kernel either --block 1 --arg v.number=3 --arg v.cells=zeros:1 => error "members of one union"
// gpubmc: --kernel narrow --block 1 --arg x=2.5 --arg y=-1..1 => verified
// gpubmc: --kernel shift --block 4 => verified
// gpubmc: --kernel shift --block 4 --arg to=@from+1 => data-race
// gpubmc: --kernel shift --block 4 --arg from=@to => verified
// gpubmc: --kernel shift --block 4 --arg from=any:8 --arg to=@from+5 => invalid-access
// gpubmc: --kernel shift --block 4 --arg from=null => invalid-access
// gpubmc: --kernel shift --block 4 --arg from=any:8+4 => verified
// gpubmc: --kernel shift --block 4 --arg from=any:8+5 => invalid-access
// gpubmc: --kernel shift --block 4 --arg from=any:8+9 => error "not the number of an element"
// gpubmc: --kernel shift --block 4 --arg from=@to --arg to=@from => error "no buffer to point into"
// gpubmc: --kernel rows --block 2 --arg rows=any:2 --arg rows[0]=@rows[1] => data-race
#include <cuda_bf16.h>

struct Mode {
  unsigned mode : 3;
  int bias : 7;
  unsigned length : 10;
};
__global__ void bits(Mode m) {
  assert(m.mode == 5);
  assert(m.bias == -3 && m.length == 700);
}
__global__ void listed_bits(Mode* m) {
  assert(m[0].bias == -3 && m[0].length == 700 && m[1].mode == 1 && m[1].length == 2);
}

struct Value {
  int is_number;
  union {
    int* cells;
    long number;
  };
};
__global__ void either(Value v) {
  if (v.is_number)
    assert(v.number != 9);
  else
    assert(*v.cells == 0);
}

__global__ void narrow(__nv_bfloat16* x, __nv_bfloat16 y) {
  assert((float)*x == 2.5f && (__bfloat16_as_ushort(y) & 0x7fff) <= 0x3f80);
}
__global__ void shift(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void rows(int** rows) { rows[threadIdx.x][0] = 1; }

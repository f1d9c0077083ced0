// No access that the source makes is lost, and none is invented.
// gpubmc: --kernel unused_load --block 2 => data-race at 17,18
// gpubmc: --kernel overwritten_store --block 2 => data-race
// gpubmc: --kernel chosen_pointer --block 2 => verified
// gpubmc: --kernel own_field --block 2 => verified
// gpubmc: --kernel whole_struct --block 2 => data-race at 35,36 "`pair[0].second`"
// gpubmc: --kernel sets_bytes --block 2 --arg length=4 => verified
// gpubmc: --kernel sets_bytes --block 2 --arg length=5 => data-race
// gpubmc: --kernel uninitialised --block 1 => assertion at 44
// gpubmc: --kernel local_array --block 1 --arg at=0..3 => verified
// gpubmc: --kernel local_array --block 1 --arg at=4 => invalid-access at 49 "`cells[4]`"
struct Pair {
  int first, second;
};

__global__ void unused_load(int* cell) {
  if (threadIdx.x == 0) *cell = 1;
  int ignored = *cell;
}

__global__ void overwritten_store(int* cells) {
  cells[0] = 1;
  cells[threadIdx.x] = 2;
}

__global__ void chosen_pointer(int* cell, int* out) {
  int own = 0;
  if (threadIdx.x == 0) *cell = 1;
  out[threadIdx.x] = *(threadIdx.x == 0 ? cell : &own);
}

__global__ void own_field(Pair* pair) { (threadIdx.x == 0 ? pair->first : pair->second) = 1; }

__global__ void whole_struct(Pair* pair, Pair* copy) {
  if (threadIdx.x == 0) pair->second = 1;
  if (threadIdx.x == 1) *copy = *pair;
}

__global__ void sets_bytes(char* bytes, int length) { memset(bytes + 4 * threadIdx.x, 0, length); }

__global__ void uninitialised() {
  int value;
  if (threadIdx.x == 1) value = 0;
  assert(value == 0);
}

__global__ void local_array(int at) {
  int cells[4] = {};
  cells[at] = 1;
}

// A proof about no execution, or about none that gets anywhere, is no proof.
// gpubmc: --kernel negative_square --block 1 => inconclusive "an assumption fails"
// gpubmc: --kernel small_square --block 1 => verified
// gpubmc: --kernel one_fails --block 2 --check data-race => verified
// gpubmc: --kernel all_fail --block 2 --check data-race => inconclusive "stops every thread"
// gpubmc: --kernel all_fail --block 2 --check data-race --engine dpor => inconclusive "stops every thread"
// gpubmc: --kernel one_faults --block 2 --arg cells=any:1 --check data-race => inconclusive "an invalid access can stop"
__global__ void negative_square(float x) { __builtin_assume(x * x < -1); }
__global__ void small_square(float x) { __builtin_assume(x * x < 1); }
__global__ void one_fails() { assert(threadIdx.x == 0); }
__global__ void all_fail(int* cell) {
  assert(blockDim.x > 2);
  *cell = 1;
}
__global__ void one_faults(int* cells) {
  cells[threadIdx.x] = 1;
  cells[0] = 2;
}

// Buffers whose elements lie in a range, are a permutation, rise or are all alike.
#include <cassert>

// gpubmc: --kernel gather --grid 8 --block 256 --arg x=any:100 --arg idx=0..99:2048 => verified
// gpubmc: --kernel gather --grid 8 --block 256 --arg x=any:100 --arg idx=0..99:2048 --engine summary => verified
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:100 --arg idx=0..99:any => verified
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:100 --arg idx=0..100:8 => invalid-access
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:100 --arg idx=0..100:8 --engine dpor => invalid-access
// gpubmc: --kernel gather --grid 4096 --block 256 --arg x=any:100 --arg idx=0..100:any --engine summary => invalid-access
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:100 --arg idx=-1..99:8 => invalid-access
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:100 --arg idx=0..99:7 => invalid-access
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:8 --arg idx=distinct:8 => verified
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:8 --arg idx=distinct:9 => invalid-access
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:8 --arg idx=iota:9 --engine both => verified
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:8 --arg idx=7:any --engine dpor => verified
// gpubmc: --kernel gather --grid 2 --block 4 --arg x=any:8 --arg idx=8:8 => invalid-access
__global__ void gather(float* out, const float* x, const int* idx) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = x[idx[i]];
}

// gpubmc: --kernel scatter --grid 16 --block 256 --arg out=any:4096 --arg idx=distinct:4096 => verified
// gpubmc: --kernel scatter --grid 4096 --block 256 --arg idx=distinct:1048576 --engine summary => verified
// gpubmc: --kernel scatter --grid 4096 --block 256 --arg idx=iota:1048576 --engine summary => verified
// gpubmc: --kernel scatter --grid 2 --block 4 --arg idx=distinct:8 --no-reduce => verified
// gpubmc: --kernel scatter --grid 2 --block 4 --arg idx=iota:8 --engine dpor => verified
// gpubmc: --kernel scatter --grid 2 --block 4 --arg idx=distinct:8 --engine dpor => inconclusive "DPOR tries only a few"
// gpubmc: --kernel scatter --grid 2 --block 4 --arg idx=0..7:8 => data-race
// gpubmc: --kernel scatter --grid 2 --block 4 --arg idx=3:8 => data-race
// gpubmc: --kernel scatter --grid 2 --block 4 --arg idx=distinct:7 => invalid-access
__global__ void scatter(float* out, const int* idx) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[idx[i]] = i;
}

// gpubmc: --kernel rows --grid 256 --block 16 --arg cols=16 --arg out=any:4096 --arg idx=distinct:256 => verified
// gpubmc: --kernel rows --grid 256 --block 16 --arg cols=16..1000 --arg idx=distinct:256 --engine summary => verified
// gpubmc: --kernel rows --grid 4 --block 2 --arg cols=2..9 --arg idx=distinct:4 => verified
// gpubmc: --kernel rows --grid 256 --block 16 --arg cols=15 --arg idx=distinct:256 => data-race
// gpubmc: --kernel rows --grid 2 --block 16 --arg cols=15 --arg idx=distinct:256 --no-reduce=probe => data-race
__global__ void rows(float* out, const long* idx, int cols) { out[idx[blockIdx.x] * cols + threadIdx.x] = 1; }

// Only a permutation that is far from the identity shows these.
// gpubmc: --kernel rare --grid 1 --block 256 --arg idx=distinct:256 => data-race
// gpubmc: --kernel rare --grid 1 --block 256 --arg idx=distinct:256 --engine summary => data-race
__global__ void rare(float* out, const unsigned short* idx) {
  const int i = threadIdx.x;
  out[i == 7 && idx[i] == 100 ? 200 : idx[i]] = 1;
}

// Reads that are not made do not use up the values of a permutation.
// gpubmc: --kernel crowded --grid 1 --block 8 --arg idx=distinct:2 --arg from=-8..8 => assertion
// gpubmc: --kernel crowded --grid 1 --block 8 --arg idx=distinct:2 --arg from=-8..8 --engine summary => assertion
__global__ void crowded(const int* idx, int from) {
  const int i = from + threadIdx.x;
  if (i >= 0 && i < 2) assert(idx[i] != 1 || i != 0 || from != -3);
}

// gpubmc: --kernel pigeons --grid 1 --arg idx=distinct:3 => verified
// gpubmc: --kernel pigeons --grid 1 --arg idx=distinct:3 --engine summary => verified
// gpubmc: --kernel pigeons --grid 1 --arg idx=distinct:4 => assertion
__global__ void pigeons(const int* idx) { assert(idx[0] + idx[1] + idx[2] == 3); }

// What a kernel writes need not be in the range.
// gpubmc: --kernel overwritten --grid 1 --block 2 --arg x=any:4 --arg idx=0..3:2 => invalid-access
// gpubmc: --kernel overwritten --grid 1 --block 2 --arg x=any:4 --arg idx=0..3:2 --engine summary => inconclusive "no run was found that shows it"
// gpubmc: --kernel overwritten --grid 1 --block 2 --arg x=any:5 --arg idx=0..3:2 => verified
__global__ void overwritten(float* out, const float* x, int* idx) {
  ++idx[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = x[idx[1 - threadIdx.x]];
}

// gpubmc: --kernel other_sizes --grid 1 --arg v=256..511:4 --arg at=0..3 => verified
// gpubmc: --kernel other_sizes --grid 1 --arg v=256..511:4 --arg at=0..3 --engine summary => verified
// gpubmc: --kernel other_sizes --grid 1 --arg v=256..512:4 --arg at=0..3 => assertion
// gpubmc: --kernel other_sizes --grid 1 --arg v=256..512:4 --arg at=0..3 --engine summary => assertion
// gpubmc: --kernel other_sizes --grid 1 --arg v=300:4 --arg at=2 --engine dpor => verified
__global__ void other_sizes(const int* v, int at) {
  assert(((const unsigned char*)v)[4 * at + 1] == 1);
  assert(((const unsigned long*)v)[at / 2] >> 40 == 1);
}

// gpubmc: --kernel kinds --grid 1 --arg s=-128..-1:1 --arg u=2147483648..4294967295:1 --arg f=-1..2.5:1 --arg p=1..2:1 => verified
// gpubmc: --kernel kinds --grid 1 --arg s=-128..0:1 --arg u=2147483648:1 --arg f=1:1 --arg p=1:1 => assertion at +6
// gpubmc: --kernel kinds --grid 1 --arg s=-1:1 --arg u=2147483647..4294967295:1 --arg f=1:1 --arg p=1:1 => assertion at +6
// gpubmc: --kernel kinds --grid 1 --arg s=-1:1 --arg u=2147483648:1 --arg f=-1.01..2.5:1 --arg p=1:1 => assertion at +6
// gpubmc: --kernel kinds --grid 1 --arg s=-1:1 --arg u=2147483648:1 --arg f=-1..2.51:1 --arg p=1:1 => assertion at +5
// gpubmc: --kernel kinds --grid 1 --arg s=-1:1 --arg u=2147483648:1 --arg f=-1..-0.5:1 --arg p=1..3:1 => assertion at +5
__global__ void kinds(const signed char* s, const unsigned* u, const float* f, const int2* p) {
  assert(s[0] < 0);
  assert(u[0] >> 31 == 1);
  assert(f[0] >= -1 && f[0] <= 2.5f);
  assert(p[0].x + p[0].y <= 4);
}

struct Mixed {
  int key;
  float value;
};

// gpubmc: --kernel refused --grid 1 --arg c=5..1:4 => error "the range is empty"
// gpubmc: --kernel refused --grid 1 --arg c=0..128:4 => error "outside the type's range"
// gpubmc: --kernel refused --grid 1 --arg c=0..3 => error "LOW..HIGH:N"
// gpubmc: --kernel refused --grid 1 --arg c=0..3:many => error "`many` is not a number of elements"
// gpubmc: --kernel refused --grid 1 --arg c=unique:4 => error "distinct:N"
// gpubmc: --kernel refused --grid 1 --arg c=distinct => error "needs a number of elements"
// gpubmc: --kernel refused --grid 1 --arg c=iota:any => error "needs a number of elements"
// gpubmc: --kernel refused --grid 1 --arg c=distinct:0 => error "at least one element"
// gpubmc: --kernel refused --grid 1 --arg c=distinct:129 => error "128 is above the largest value"
// gpubmc: --kernel refused --grid 1 --arg c=distinct:128 => verified
// gpubmc: --kernel refused --grid 1 --arg f=distinct:4 => error "not integers"
// gpubmc: --kernel refused --grid 1 --arg m=0..3:4 => error "not numbers of one type"
// gpubmc: --kernel refused --grid 1 --arg p=0..3:4 => error "not numbers of one type"
__global__ void refused(signed char* c, float* f, Mixed* m, int** p) {}

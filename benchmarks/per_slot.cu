// A reduction object that is updated irregularly, under one lock for each slot. There are half as many slots as
// threads.
// gpubmc: --kernel hashed --grid 4 --block 4 --arg slots=zeros:8 => verified
// gpubmc: --kernel hashed --grid 32 --block 32 --arg slots=zeros:512 -DBUG => data-race
// gpubmc: --kernel indexed --grid 2 --block 2 --arg slots=zeros:2 => verified
// gpubmc: --kernel indexed --grid 4 --block 4 --arg slots=zeros:8 -DBUG => data-race
#include "common.cuh"

// Its fields change together, which no single atomic could do.
struct Slot {
  Word gate;
  unsigned count;
  float sum, largest;
};

__device__ void accumulate(Slot* slots, unsigned key, float sample) {
  Slot& slot = slots[key % (population() / 2)];
  lock(slot.gate);
  slot.count += 1;
  slot.sum += sample;
  slot.largest = fmaxf(slot.largest, sample);
  unlock(slot.gate);
}

// One fixed pattern of collisions.
__global__ void hashed(Slot* slots, const float* samples) { accumulate(slots, scatter(self()), samples[self()]); }

// Every pattern, since the keys are input.
__global__ void indexed(Slot* slots, const unsigned* keys, const float* samples) {
  accumulate(slots, keys[self()], samples[self()]);
}

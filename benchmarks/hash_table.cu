// A hash table with linear probing and a bucket for each thread, which ends half full. Pairs of threads insert the same
// key, and each thread then looks up the key of the next pair, which may not be there yet.
// gpubmc: --grid 4 --block 2 --arg table=zeros:8 => verified
// gpubmc: --grid 8 --block 8 --arg table=zeros:64 -DBUG => data-race
#include "common.cuh"

constexpr unsigned kEmpty = 0;

struct Bucket {
  Word key, is_ready;
  unsigned value;
};

__device__ Bucket& probe(Bucket* table, unsigned key, unsigned step) {
  return table[(scatter(key) + step) % population()];
}

__device__ void insert(Bucket* table, unsigned key, unsigned value) {
  for (unsigned step = 0; step < population(); ++step) {
    Bucket& bucket = probe(table, key, step);
    unsigned found = kEmpty;
    if (bucket.key.compare_exchange_strong(found, key, kRelaxed)) {
      bucket.value = value;
      TWIN == 1 ? void(bucket.is_ready.fetch_or(1, CRUCIAL(kRelease))) : bucket.is_ready.store(1, CRUCIAL(kRelease));
      return;
    }
    if (found == key) return;
  }
  assert(!"the table is full");
}

__device__ unsigned find(Bucket* table, unsigned key, unsigned otherwise) {
  for (unsigned step = 0; step < population(); ++step) {
    Bucket& bucket = probe(table, key, step);
    const unsigned found = bucket.key.load(kRelaxed);
    if (found == kEmpty) break;
    if (found != key) continue;
    TWIN == 2 ? await_politely(bucket.is_ready, 1) : await(bucket.is_ready, 1);
    return bucket.value;
  }
  return otherwise;
}

__global__ void insert_then_find(Bucket* table) {
  const unsigned own = self() / 2 + 1;
  const unsigned next = own % (population() / 2) + 1;
  insert(table, own, 10 * own);
  const unsigned value = find(table, next, 0);
  assert(value == 0 || value == 10 * next);
}

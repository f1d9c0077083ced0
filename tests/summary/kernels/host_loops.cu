// What a summary of a host's loop must not lose.
// gpubmc: --engine summary => verified
// gpubmc: --engine summary -DASKEW => assertion
// gpubmc: --engine summary -DFREES => invalid-access
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

struct __attribute__((packed)) Unaligned {
  int value;
};

int round_now;

void* work(void* memory) {
#ifdef FREES
  if (round_now >= 10) free(memory);
#endif
  return memory;
}

int main() {
  constexpr int kCount = 20000;
  int* ones = static_cast<int*>(malloc(kCount * sizeof(int)));
  for (int at = 0; at < kCount; ++at) {
    ones[at] = 1;
#ifdef ASKEW
    if (at > 0) reinterpret_cast<Unaligned*>(reinterpret_cast<char*>(ones + at) - 2)->value = 1;
#endif
  }
  assert(ones[7] == 1);
  void* memory = malloc(4);
  for (round_now = 0; round_now < 100; ++round_now) {
    pthread_t thread;
    pthread_create(&thread, nullptr, work, memory);
    pthread_join(thread, nullptr);
  }
}

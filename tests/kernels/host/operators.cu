// `new` pairs with `delete` on either side, also where the program replaces only some of their forms.
// gpubmc: -DFREE=delete => verified
// gpubmc: -DFREE=delete[] => invalid-access "freed in the wrong way"
// gpubmc: -DFREE=delete -DREPLACES => verified
#include <cstdlib>
#include <new>

#ifdef REPLACES
void* operator new(size_t size) { return malloc(size); }
void operator delete(void* memory) noexcept { free(memory); }
#endif

__global__ void k() {
  int* cell = new int;
  FREE cell;
}

int main() {
  int* cell = new int;
  delete new (cell) int;
  k<<<1, 1>>>();
}

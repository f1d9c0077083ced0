// On the host, a shift, a conversion or a count whose operand is out of range gives any value.
// gpubmc: -DSIZE=31 => verified
// gpubmc: -DSIZE=32 '-DVALUE=1<<size' => assertion
// gpubmc: -DSIZE=32 '-DVALUE=(signed char)(size*4.0)' => assertion
// gpubmc: -DSIZE=32 '-DVALUE=__builtin_ctz(size-32)' => assertion
#include <cassert>

int size = SIZE;

int main() {
#ifdef VALUE
  const int value = VALUE;
  assert(value == 0 || value == 32 || value == 127);
#else
  assert(1u << size == 0x80000000 && (signed char)(size * -4.16) == -128 && __builtin_ffs(size - 31) == 0);
#endif
}

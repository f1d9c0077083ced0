// The toolkit's own names for the classes of a number, beside the C library's functions of those names.
// gpubmc: --grid 1 => verified
#include <cassert>
#include <cmath>

__global__ void classify() {
  assert(__isnanf(NAN) && !__isnanf(1) && __isnan(double(NAN)) && !__isnan(double(INFINITY)));
  assert(__isinff(-INFINITY) && !__isinff(NAN) && __isinf(double(INFINITY)));
  assert(__finitef(0) && !__finitef(INFINITY) && !__finite(double(NAN)));
  assert(__signbitf(-0.0f) && !__signbitf(0) && __signbit(-1.0));
}

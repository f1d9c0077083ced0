// The library functions that are modelled by plain C. They are compiled when gpubmc is built, and linked into a program
// that calls them without defining them. Having no debug info, they take the location of that call.
#include "threads.h"
#include "utilities.h"

// Part of the reduction `locks`. A location is a mutex if it has a *free* value, and
//   - after the stores that set it up, every write of another value is a read-modify-write: a *take* if it reads free;
//   - every write of the free value, a *release*, follows a take by its thread that has not been released;
//   - between the two the thread acquires and then releases, and all these events are inclusive.
// Then takes and releases alternate in `co`, and of any two critical sections one happens before the other. That needs
// an induction along `co`, which a SAT solver would do once for each order of the threads. Here it is told.
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// Adds steps from each critical section straight to the others, and the clauses that make one of them hold.
void order_critical_sections(Relations& relations, Synchronisation& synchronisation);

}  // namespace gpubmc::encoder

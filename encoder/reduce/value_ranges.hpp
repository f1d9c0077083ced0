// The reduction `values`. A read is a variable as wide as its type, though a flag or a lock word holds only a few small
// values. Where every write to a location is known to be small, so are its reads, which spares the solver most bits.
// Where additions cannot wrap, each reads at least what those before it wrote, so an allocator hands out no byte twice.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

void narrow_values(Program& program, Context& context);

}  // namespace gpubmc::encoder

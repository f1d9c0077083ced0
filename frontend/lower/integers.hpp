// The integer operations that Code lacks, in terms of those that it has.
#pragma once

#include <llvm/IR/Intrinsics.h>

#include "frontend/lower/emitter.hpp"

namespace gpubmc::frontend {

// These take integers of one part or two. `op` is one of Add to Sle.
Parts compute(Emitter& emit, Op op, const Parts& a, const Parts& b);
Parts resize(Emitter& emit, const Parts& a, unsigned width, bool is_signed = false);

// One lane of an intrinsic on integers of one part; none if it is not one that is modelled. An intrinsic that reports
// overflow gives the flag as a second part.
std::optional<Parts> integer_intrinsic(Emitter& emit, llvm::Intrinsic::ID intrinsic, const Parts& in);

// Whether a floating-point value is in any of `classes`, a set of llvm::FPClassTest.
Operand is_in_class(Emitter& emit, Operand value, FloatFormat format, unsigned classes);

}  // namespace gpubmc::frontend

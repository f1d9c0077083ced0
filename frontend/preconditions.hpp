// --assume: conditions in C on the inputs of a launch. Clang compiles them apart from the user's files, as functions of
// variables whose types are spelt from the debug info, so they mean the same for every kind of input.
#pragma once

#include "frontend/lower/program.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {

// A variable that a precondition may name.
struct Subject {
  struct Piece {
    uint64_t offset = 0;  // in bytes
    Parts value;
    bool is_pointer = false;
  };
  std::string name;
  TypeId type{};
  std::vector<Piece> pieces;
};

// `values` are those of its leaves, in order.
Subject subject_of(std::string name, TypeId type, const std::vector<Leaf>& leaves, llvm::ArrayRef<Operand> values);
Subject warp_size_subject(ProgramLowering& program);
// `gridDim`, `blockDim` and `warpSize`.
std::vector<Subject> launch_subjects(ProgramLowering& program, const Parts& grid, const Dim3& block);

// Goes on only where the request's preconditions hold, and lists them. Of subjects with one name the first counts.
// Throws InputError, quoting the option.
void assume_preconditions(ProgramLowering& program, Emitter& emit, const std::vector<Subject>& subjects);

}  // namespace gpubmc::frontend

// A struct, union, array or vector that a kernel takes by value. The launch passes the leaves of its LLVM type, while
// --arg names the fields of its source type. The two differ at padding, bit-fields and unions.
#pragma once

#include "frontend/adapter.hpp"
#include "frontend/inputs.hpp"

namespace gpubmc::frontend {

class CompoundInput {
 public:
  // Announces its fields to `inputs`.
  CompoundInput(ProgramLowering& program, Inputs& inputs, const Parameter& parameter, const Input& whole);

  // The values of all its leaves.
  Parts make(Emitter& emit);

 private:
  // A field that is not simply a leaf.
  struct Overlay {
    Field field;
    Input input;
    std::optional<Operand> bits;  // if --arg gives it
  };
  struct Piece {
    Leaf leaf;
    Input input;
    bool is_overlaid = false;
  };

  Parts make_overlaid(Emitter& emit, const Piece& piece);

  ProgramLowering* program_;
  Inputs* inputs_;
  std::vector<Piece> pieces_;
  std::vector<Overlay> overlays_;
};

}  // namespace gpubmc::frontend

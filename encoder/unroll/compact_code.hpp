// What the slice keeps of a function, laid out for the unroller's innermost loop. Constants have registers of their
// own, after the function's, so that every operand is an index.
#pragma once

#include "encoder/terms/term.hpp"
#include "encoder/unroll/slice.hpp"

namespace gpubmc::encoder {

struct CompactInstruction {
  enum class Kind : uint8_t {
    // A cast that is then multiplied by a constant, and one whose product is then added to something, as in the address
    // of
    // an element. The instructions that it stands for follow it, and are passed over if its operands are known.
    Scaled,
    Indexed,
    Integer,  // pure, with one or two operands
    OtherPure,
    PlainAccess,  // a Load or Store whose value is not built; `first` is its object and `second` its offset
    Other,
  };
  Kind kind = Kind::Other;
  Op op = Op::Move;
  uint8_t width = 0;  // of the result; of an access, its size in bytes
  uint8_t from = 0;   // the width of the first operand
  uint32_t result = 0;
  uint32_t first = 0;
  uint32_t second = 0;
  uint64_t mask = 0;  // of its width
  const Instruction* whole = nullptr;
};

struct CompactEdge {
  enum class Kind : uint8_t {
    Onward,  // within the same loops
    Back,    // to the header of the innermost loop, which cannot idle
    Other,
  };
  struct Move {
    uint32_t to = 0;
    uint32_t from = 0;
  };
  Kind kind = Kind::Other;
  uint16_t loops_left = 0;  // 0 if its target only stops
  CodeBlockId target{};
  std::vector<Move> moves;  // none reads what an earlier one writes, unless it is Other
};

struct CompactBlock {
  std::vector<CompactInstruction> body;
  uint8_t edge_count = 0;
  uint32_t condition = 0;
  std::array<CompactEdge, 2> edges;
};

struct CompactFunction {
  std::vector<Term> registers;  // at the start
  std::vector<CompactBlock> blocks;
};

CompactFunction compact(const Code& code, FunctionId id, const Slice& slice);

}  // namespace gpubmc::encoder

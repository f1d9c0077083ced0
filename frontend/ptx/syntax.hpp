// The statements of one piece of inline PTX, as LLVM holds it: the operands of the `asm` are $0, $1 and so on.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpubmc::frontend::ptx {

// What cannot be read or is not modelled, as a noun phrase.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Term {
  enum class Kind : uint8_t {
    Name,     // a register, a label or `$0`; `_` discards a result
    Integer,  // `bits`
    Real,     // `real`
    Sum,      // of `parts`
    Address,  // [the sum of `parts`]
    List,     // {parts}, or two results joined by `|`
  };
  Kind kind = Kind::Name;
  std::string name;
  uint64_t bits = 0;
  double real = 0;
  bool is_negated = false;  // `!p`, or a part of a sum that is subtracted
  std::vector<Term> parts;
};

struct Statement {
  enum class Kind : uint8_t { Instruction, Label, Open, Close };
  Kind kind = Kind::Instruction;
  std::optional<Term> guard;
  std::string spelling;  // of the instruction with its qualifiers, or of the label
  std::string name;      // `ld` of `ld.global.u32`; `.reg` of a declaration, whose operands are the registers
  std::vector<std::string> qualifiers;
  std::vector<Term> operands;
  bool is_malformed = false;  // in its operands
};

// Braces are balanced in the result. Throws Refusal.
std::vector<Statement> parse(std::string_view text);

}  // namespace gpubmc::frontend::ptx

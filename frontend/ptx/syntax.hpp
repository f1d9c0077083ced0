// Inline PTX reaches the frontend as a string, in which the operands of the `asm` are $0, $1 and so on. This parses it
// into statements and operands, so that the translation need not read text. Opcodes are left to frontend/ptx_opcode.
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
    Box,      // [map, {coordinates}]: an Address and a List
    Family,   // `name<bits>`, which declares that many registers
    List,     // {parts}, or two results joined by `|`
  };
  Kind kind = Kind::Name;
  std::string name;
  uint64_t bits = 0;
  double real = 0;
  bool is_single_pattern = false;  // a Real written as `0f`, whose `bits` a double may not keep
  bool is_negated = false;         // `!p`, or a part of a sum that is subtracted
  std::vector<Term> parts;
};

struct Statement {
  enum class Kind : uint8_t { Instruction, Label, Open, Close };
  Kind kind = Kind::Instruction;
  std::optional<Term> guard;
  std::string spelling;        // the opcode with its qualifiers, or the label
  std::vector<Term> operands;  // of a `.reg` declaration, the registers
  bool is_malformed = false;   // in its operands
  uint32_t line = 0;           // in a PTX file
};

// Braces are balanced in the result. Throws Refusal.
std::vector<Statement> parse(std::string_view text);
// One instruction of a file, without comments and its semicolon. Throws Refusal.
Statement parse_instruction(std::string_view text);
// Whether the character can be part of a name, a number or an opcode.
bool is_word(char c);
// A number without its sign; none if the text is no number.
std::optional<Term> parse_number(std::string_view word);

}  // namespace gpubmc::frontend::ptx

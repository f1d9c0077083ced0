// A litmus test has its own tokens and error messages, and takes fewer qualifiers than a kernel does. This reads an
// opcode from those tokens and hands it to the decoder that kernels use.
#pragma once

#include "frontend/litmus/tokens.hpp"
#include "frontend/ptx_opcode/opcode.hpp"

namespace gpubmc::litmus {

// An opcode where it stands in a test.
struct Mnemonic {
  Token name;
  std::string spelling;       // in backquotes, for messages
  ptx_opcode::Opcode opcode;  // less the parts below, and the qualifiers that change nothing in a test
  ptx_opcode::Ordering ordering;
  std::vector<ptx_opcode::Type> types;  // the integer ones, in the order of the text

  std::optional<ptx_opcode::Type> type(size_t position = 0) const {
    return position < types.size() ? std::optional(types[position]) : std::nullopt;
  }
};

// Throws InputError for a proxy or a scope that is not modelled.
Mnemonic read_mnemonic(Tokens& tokens);

}  // namespace gpubmc::litmus

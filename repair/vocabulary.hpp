// Most edits replace one word of the source, such as `memory_order_relaxed`, `thread_scope_block` or PTX's `.cta`. This
// knows those words in each language and finds them wherever they stand; mode_tokens.cpp finds what they govern.
#pragma once

#include "frontend/ptx_opcode/opcode.hpp"
#include "repair/edit_sites.hpp"
#include "repair/sources.hpp"

namespace gpubmc::repair {

// A token that names part of an AccessMode (an order, a scope or address spaces) or what a wait covers, with the
// spellings that could stand in its place.
struct ModeToken {
  struct Spelling {
    Strength strength;
    std::string text;
  };

  size_t file = 0;
  size_t begin = 0;
  size_t end = 0;  // equal to `begin` for a PTX qualifier that is left to its default
  Field field = kOrder;
  Strength current;
  std::vector<Spelling> spellings;  // the weakest first
  std::string before;
  std::string type;  // for a template argument, the template with its arguments up to this one
  // A word of a split barrier or a proxy fence. It is only strengthened: the weaker forms need a newer GPU, or differ
  // in ways that the model does not see.
  bool only_strengthens = false;
  bool only_synchronises = false;  // whatever other code the frontend makes for another spelling
};

std::vector<ModeToken> find_mode_tokens(const Sources& sources, size_t file);

// An instruction in a string of inline PTX that is a fence, or an access that can have an order.
struct PtxInstruction {
  size_t begin = 0;  // in the string's token
  ptx_opcode::Opcode opcode;
};

std::vector<PtxInstruction> ptx_instructions(std::string_view literal);

}  // namespace gpubmc::repair

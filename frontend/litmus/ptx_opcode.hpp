// The name of a PTX instruction, such as `atom.acq_rel.gpu.add.u32`, taken apart.
#pragma once

#include <optional>

#include "core/ir/code.hpp"
#include "frontend/litmus/tokens.hpp"

namespace gpubmc::litmus {

struct Opcode {
  Token name;
  std::string spelling;
  std::optional<Order> order;
  std::optional<Scope> scope;
  std::vector<std::string_view> others;  // less types, state spaces and cache hints, which change nothing here

  // Removes a qualifier, if it is there.
  bool take(std::string_view qualifier) { return std::erase(others, qualifier) != 0; }
};

// Refuses proxies and clusters.
Opcode read_opcode(Tokens& tokens);

}  // namespace gpubmc::litmus

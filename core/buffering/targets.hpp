// What the text alone says about where each access may go and which function each call may run. It follows constants
// and objects through registers and arguments, whatever the path, and knows nothing of what comes out of memory.
#pragma once

#include <set>

#include "core/ir/code.hpp"

namespace gpubmc {

struct Target {
  // Static objects by id, and one number for each shared variable and each allocating instruction. None: any object.
  std::optional<std::set<uint64_t>> objects;
  std::optional<int64_t> offset;
  unsigned size = 0;

  bool may_overlap(const Target& other) const;
  // Whether every execution of the access is to the same bytes, or for `is_shared` to the same of its own block.
  bool is_one_location() const;
  bool is_shared() const;
  auto operator<=>(const Target&) const = default;
};

class Targets {
 public:
  explicit Targets(const Code& code);

  Target of(FunctionId function, const Instruction& access) const;
  // Whether it is a step of a split barrier, or touches only what the frontend keeps to model one.
  bool is_of_barrier(FunctionId function, const Instruction& access) const;
  std::vector<FunctionId> callees(FunctionId function, const Instruction& invocation) const;

 private:
  using Values = std::optional<std::set<uint64_t>>;  // none: any

  Values values(FunctionId function, const Operand& operand) const;
  Values result_of(FunctionId function, const CodeBlock& block, const Instruction& instruction) const;
  void include(FunctionId function, const Operand& reg, const Values& more);
  void include_unassigned(FunctionId id);
  void propagate(FunctionId function);

  const Code& code_;
  std::vector<std::vector<Values>> registers_;  // by function
  bool has_grown_ = false;
};

}  // namespace gpubmc

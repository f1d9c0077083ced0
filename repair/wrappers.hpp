// Kernels seldom spell out PTX where they use it, but have a function or a macro for each instruction. A patch calls
// those where it can, and puts nothing inside them.
#pragma once

#include "repair/sources.hpp"

namespace gpubmc::repair {

// One whose body is a single `asm`, and which has no parameter but, perhaps, a constant for the instruction's operand.
struct Wrapper {
  Spot begin;
  size_t end = 0;
  std::string name;
  std::string qualifier;  // its namespaces, as in "ptx::"
  std::string ptx;        // with single blanks, and without the last semicolon
  bool is_macro = false;
  bool has_operand = false;
};

class Wrappers {
 public:
  explicit Wrappers(const Sources& sources);

  // The statement that calls a wrapper of this instruction, if one can be seen from there.
  std::optional<std::string> call(std::string_view opcode, std::optional<unsigned> operand, const Spot& from) const;
  // The function among them that holds the spot.
  const Wrapper* round(const Spot& spot) const;

 private:
  void add_function(size_t file, const Definition& function);
  void add_macro(size_t file, const Directive& directive);

  const Sources& sources_;
  std::vector<Wrapper> wrappers_;
};

// Whether the offset is in a function that does little but hold an `asm`, whatever its parameters.
bool is_in_thin_function(const File& file, size_t offset);

}  // namespace gpubmc::repair

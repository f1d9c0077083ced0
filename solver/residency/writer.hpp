// Adds functions to a copy of Code, and calls of them. What it adds has sites beyond those of the original.
#pragma once

#include <set>

#include "core/ir/builder.hpp"

namespace gpubmc::residency {

// An access that synchronises with nothing, whatever fences are round it: its read is like that of PTX's `red`.
inline constexpr AccessMode kUnordered{.order = Order::Relaxed, .is_reduction = true, .is_unrestricted = true};

class Writer : public Builder {
 public:
  // Appends to `body` what is to stand in place of the instruction.
  using Rewrite = std::function<void(const Instruction&, std::vector<Instruction>& body)>;

  Writer(const Code& original, uint32_t places);

  // Of each instruction of the original's functions.
  void rewrite(const Rewrite& replace);
  // Each kernel first runs `body`, if its launch has more blocks than places. It is given the kernel's first site.
  void begin_kernels(const std::function<void(SiteId)>& body);
  Code finished();

  // Throws InputError if they cannot be told from other functions.
  std::set<FunctionId> kernels() const;
  // The product of three extents, in 64 bits.
  Operand volume(std::span<const Operand> extents);
  Operand volume(Position size);
  Operand exceeds_places(Operand blocks) { return compute(Op::Ult, i64(places), blocks); }
  Operand lacks_places() { return exceeds_places(volume(Position::GridSize)); }
  Operand is_first_thread();

  // Zeroed memory with two words for each launch. A launch's handle is its Position::GridNumber.
  Pointer words_for_launches();
  Pointer word_of(Pointer words, Operand launch, unsigned which);

  const Code& original;
  const uint32_t places;
};

Instruction call_of(Operand function, SiteId site, std::span<const Operand> arguments = {});

}  // namespace gpubmc::residency

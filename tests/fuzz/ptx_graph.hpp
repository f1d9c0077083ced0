// One choice of `rf` for a PtxProgram, and the paper's axioms on it as algebra on small matrices.
#pragma once

#include "tests/fuzz/ptx.hpp"

namespace gpubmc::fuzz {

struct PtxEvent {
  enum class Kind : uint8_t { Read, Write, Fence, Barrier };
  Kind kind = Kind::Fence;
  size_t thread = 0;
  size_t block = 0;
  Order order = Order::Plain;
  Scope scope = Scope::Device;
  unsigned location = 0;
  uint32_t value = 0;
  bool is_update = false;  // the Write, which follows its Read
  bool is_reduction = false;
  bool spins = false;            // a Read at which its thread is left waiting
  std::optional<size_t> source;  // of a Read; none for the initial value
};

// The events of a thread are in program order. `registers` is none if some thread does not end.
void judge(const std::vector<PtxEvent>& events, const std::optional<FinalState>& registers, PtxTruth& truth);

}  // namespace gpubmc::fuzz

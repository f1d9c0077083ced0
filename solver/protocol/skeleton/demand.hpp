// The bits of each term that can change what a thread does.
#pragma once

#include <unordered_map>

#include "solver/protocol/skeleton/roles.hpp"

namespace gpubmc::protocol {

// The low bits, up to the highest of these.
uint64_t up_to_highest(uint64_t bits);

class Demand {
 public:
  // Of guards and addresses. What writes to words store is for the caller to add.
  explicit Demand(const encoder::Program& program);

  void add(encoder::Term term, uint64_t bits = UINT64_MAX);
  uint64_t operator[](encoder::Term term) const;

 private:
  void need(encoder::Term term, uint64_t bits = UINT64_MAX);
  void pass_on(const encoder::TermNode& node, uint64_t bits);
  bool pass_on_test_of_bits(encoder::Term changed, encoder::Term original);

  const encoder::Terms& terms_;
  std::unordered_map<encoder::TermId, uint64_t> bits_;
  std::vector<encoder::Term> open_;
};

}  // namespace gpubmc::protocol

// The value of every term in one model. The solver names only the leaves that it was asked about; the rest is computed
// here, so that asking about a term costs the solver nothing.
#pragma once

#include <map>

#include "core/ir/ordinals.hpp"
#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {

// Calls `compute` on the nodes under `root` that are not done, arguments first. Terms can be too deep for recursion.
template <class IsDone, class Compute>
void bottom_up(Terms& terms, Term root, IsDone is_done, Compute compute) {
  if (root.is_constant() || is_done(root)) return;
  std::vector<Term> open{root.base()};
  while (!open.empty()) {
    const Term term = open.back();
    const size_t height = open.size();
    const auto need = [&](Term part) {
      if (!part.is_constant() && !is_done(part)) open.push_back(part.base());
    };
    if (!is_done(term)) {
      if (terms[term].kind == TermNode::Kind::Deferred) need(terms.definition(term));
      for (const Term argument : terms[term].arguments) need(argument);
      if (open.size() > height) continue;
      compute(term);
    }
    open.pop_back();
  }
}

class Valuation {
 public:
  explicit Valuation(Terms& terms) : terms_(&terms) {}

  // For a variable, an initial value or a floating-point result. Those that are not given are 0, the bytes in
  // `contents`, and the true result.
  void assign(Term leaf, uint64_t value);
  uint64_t operator[](Term term);
  bool holds(Term condition) { return (*this)[condition] != 0; }
  // What a floating-point operation really gives on the values of its arguments.
  uint64_t exact(const TermNode& operation);

  std::map<std::pair<ObjectId, int64_t>, uint8_t> contents;

 private:
  uint64_t known(Term term) const {
    return (term.addend + (term.is_constant() ? 0 : *values_[index(term.node)])) & mask_of(term.width);
  }
  uint64_t compute(Term term);

  Terms* terms_;
  std::vector<std::optional<uint64_t>> values_;
  std::map<ObjectId, Ordinals> permutations_;  // completed as in replay, at the first read that the solver did not see
};

}  // namespace gpubmc::encoder

// Turns the terms of one process into expressions, in an order that depends only on their shapes.
#pragma once

#include "solver/protocol/skeleton/interner.hpp"
#include "solver/protocol/skeleton/skeleton.hpp"

namespace gpubmc::protocol {

class ExpressionBuilder {
 public:
  ExpressionBuilder(const encoder::Terms& terms, const Thresholds& thresholds, ProcessClass& process)
      : terms_(terms), thresholds_(thresholds), process_(process) {}

  // None if the term does not exist.
  ExprId of(encoder::Term term) { return term.exists() ? build(term, 0) : kNone<ExprId>; }
  // Before the variable is used. Any other variable is an input.
  ExprId loaded(encoder::Term variable, StepId step);
  // All about the expressions but the values of their constants, unless those are Booleans.
  void append_shapes(Key& key) const;

 private:
  ExprId build(encoder::Term term, unsigned nesting);
  ExprId add(Expr expr, encoder::Term term);

  const encoder::Terms& terms_;
  const Thresholds& thresholds_;
  ProcessClass& process_;
  std::unordered_map<encoder::Term, ExprId, encoder::TermHash> known_;
  std::vector<unsigned> depths_;
};

}  // namespace gpubmc::protocol

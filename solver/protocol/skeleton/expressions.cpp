#include "solver/protocol/skeleton/expressions.hpp"

#include <algorithm>

namespace gpubmc::protocol {
namespace {

using encoder::Term;
using encoder::TermNode;

// Expressions are built and evaluated by recursion.
constexpr unsigned kMaxDepth = 4000;

void require_shallow(unsigned depth) {
  if (depth > kMaxDepth) throw Declined("a value is computed in too many steps");
}

Expr::Kind kind_of(const TermNode& node) {
  switch (node.kind) {
    case TermNode::Kind::Operation: return node.op == Op::Float ? Expr::Kind::Float : Expr::Kind::Operation;
    case TermNode::Kind::Extract: return Expr::Kind::Extract;
    case TermNode::Kind::Concat: return Expr::Kind::Concat;
    default: return Expr::Kind::Input;
  }
}

}  // namespace

ExprId ExpressionBuilder::add(Expr expr, Term term) {
  expr.width = term.width;
  unsigned depth = 0;
  for (const ExprId argument : expr.arguments) {
    if (argument != kNone<ExprId>) depth = std::max(depth, depths_[index(argument)] + 1);
  }
  require_shallow(depth);
  depths_.push_back(depth);
  const auto id = make_id<ExprId>(process_.exprs.size());
  if (!term.is_constant()) {
    const encoder::Facts facts = terms_.facts(term);
    const uint64_t spread = static_cast<uint64_t>(facts.high) - static_cast<uint64_t>(facts.low);
    if (term.width == 1) {
      expr.choices = 2;
    } else if (spread < thresholds_.values_tried_in_turn) {
      expr.choices = spread + 1;
      expr.least = facts.low;
    }
    known_[term] = id;
  }
  process_.exprs.push_back(expr);
  return id;
}

ExprId ExpressionBuilder::loaded(Term variable, StepId step) {
  return variable.exists() ? add({.kind = Expr::Kind::Loaded, .payload = index(step)}, variable) : kNone<ExprId>;
}

ExprId ExpressionBuilder::build(Term term, unsigned nesting) {
  require_shallow(nesting);
  if (term.is_constant()) {
    process_.constants.push_back({term.addend});
    return add({.kind = Expr::Kind::Constant, .payload = static_cast<uint32_t>(process_.constants.size() - 1)}, term);
  }
  if (const auto found = known_.find(term); found != known_.end()) return found->second;
  if (term.addend != 0) {
    const ExprId base = build(term.base(), nesting + 1);
    const ExprId addend = build(Term::constant(term.addend, term.width), nesting + 1);
    return add({.kind = Expr::Kind::Operation, .op = Op::Add, .arguments = {base, addend, kNone<ExprId>}}, term);
  }
  const TermNode& node = terms_[term];
  Expr expr{.kind = kind_of(node)};
  if (expr.kind == Expr::Kind::Input) return add(expr, term);
  expr.op = node.op;
  expr.payload = node.payload;
  if (expr.kind == Expr::Kind::Float) expr.floating = node.floating();
  for (size_t at = 0; at < node.arguments.size(); ++at) {
    if (node.arguments[at].exists()) expr.arguments[at] = build(node.arguments[at], nesting + 1);
  }
  return add(expr, term);
}

void ExpressionBuilder::append_shapes(Key& key) const {
  for (const Expr& expr : process_.exprs) {
    const auto [a, b, c] = expr.arguments;
    append(key, expr.kind, expr.op, expr.width, expr.payload, a, b, c, expr.choices, expr.least);
    if (expr.kind == Expr::Kind::Constant && expr.width == 1) append(key, process_.constants[expr.payload][0]);
  }
}

}  // namespace gpubmc::protocol

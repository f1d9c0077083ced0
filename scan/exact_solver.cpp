#include "scan/exact_solver.hpp"

#include <z3++.h>

#include <algorithm>
#include <utility>

namespace gpubmc::scan {
namespace {

constexpr unsigned kMostQuestions = 48;
constexpr size_t kMostTerms = 3000;    // of the goal and the path
constexpr unsigned kEffort = 400'000;  // in Z3's own steps, which unlike time are the same on every machine

class Formula {
 public:
  Formula(z3::context& context, const Terms& terms, const Inputs& inputs, const std::set<InputId>& open)
      : context_(context), terms_(terms), inputs_(inputs), open_(open), solver_(context, "QF_BV") {
    solver_.set("rlimit", kEffort);
    solver_.set("ctrl_c", false);
  }

  void require(Constraint constraint) {
    for (const TermId id : terms_.cone(constraint.condition)) {
      if (!known_.contains(id)) known_.emplace(id, translate(terms_[id]));
    }
    solver_.add((known_.at(constraint.condition) != 0) == context_.bool_val(constraint.holds));
  }

  // With each open input below 2 to that power, and not 0 unless it was.
  z3::check_result check(unsigned bits, Assignment& assignment) {
    solver_.push();
    for (const InputId input : open_) {
      solver_.add(z3::ule(variable(input), constant(mask_of(std::min(bits, inputs_[input].width - 1)), input)));
      if (inputs_.value(input, assignment) != 0) solver_.add(variable(input) != 0);
    }
    const z3::check_result result = solver_.check();
    for (const InputId input : result == z3::sat ? open_ : std::set<InputId>())
      assignment[input] = solver_.get_model().eval(variable(input), true).get_numeral_uint64();
    solver_.pop();
    return result;
  }

  // Even with inputs that are negative, 0 or large.
  bool is_impossible() { return solver_.check() == z3::unsat; }

 private:
  z3::expr constant(uint64_t value, InputId like) { return context_.bv_val(value, inputs_[like].width); }
  z3::expr variable(InputId input) {
    return context_.constant(context_.int_symbol(static_cast<int>(index(input))),
                             context_.bv_sort(inputs_[input].width));
  }
  z3::expr bit(const z3::expr& holds) { return z3::ite(holds, context_.bv_val(1, 1), context_.bv_val(0, 1)); }

  static z3::expr resized(const z3::expr& value, unsigned width) {
    const unsigned own = value.get_sort().bv_size();
    return own < width ? z3::zext(value, width - own) : value.extract(width - 1, 0);
  }

  z3::expr translate(const Term& term) {
    const auto operand = [&](size_t at) { return known_.at(term.operands[at]); };
    if (const auto input = make_id<InputId>(term.detail); term.kind == Term::Kind::Input && open_.contains(input))
      return resized(variable(input), term.width);
    if (term.kind == Term::Kind::Joined) return resized(z3::concat(operand(1), operand(0)), term.width);
    if (term.kind == Term::Kind::Extract)
      return resized(z3::lshr(operand(0), static_cast<int>(term.detail)), term.width);
    if (term.kind != Term::Kind::Operation) return context_.bv_val(term.bits, term.width);
    const z3::expr a = operand(0);
    if (term.op == Op::ZExt) return resized(a, term.width);
    if (term.op == Op::SExt) return z3::sext(a, term.width - a.get_sort().bv_size());
    if (term.op == Op::Select)
      return resized(z3::ite(a != 0, operand(1), resized(operand(2), operand(1).get_sort().bv_size())), term.width);
    const std::optional<z3::expr> result = binary(term.op, a, resized(operand(1), a.get_sort().bv_size()));
    return result ? resized(*result, term.width) : context_.bv_val(term.bits, term.width);
  }

  // Of two values that are not negative, such as sizes.
  z3::expr without_overflow(const z3::expr& a, const z3::expr& b, const z3::expr& result, const z3::expr& fits) {
    solver_.add(a < 0 || b < 0 || (fits && result >= 0));
    return result;
  }

  std::optional<z3::expr> binary(Op op, const z3::expr& a, const z3::expr& b) {
    switch (op) {
      case Op::Add: return without_overflow(a, b, a + b, context_.bool_val(true));
      case Op::Mul: return without_overflow(a, b, a * b, z3::bvmul_no_overflow(a, b, false));
      case Op::Sub: return a - b;
      case Op::UDiv: return z3::udiv(a, b);
      case Op::SDiv: return a / b;
      case Op::URem: return z3::urem(a, b);
      case Op::SRem: return z3::srem(a, b);
      case Op::And: return a & b;
      case Op::Or: return a | b;
      case Op::Xor: return a ^ b;
      case Op::Shl: return z3::shl(a, b);
      case Op::LShr: return z3::lshr(a, b);
      case Op::AShr: return z3::ashr(a, b);
      case Op::Eq: return bit(a == b);
      case Op::Ne: return bit(a != b);
      case Op::Ult: return bit(z3::ult(a, b));
      case Op::Ule: return bit(z3::ule(a, b));
      case Op::Slt: return bit(a < b);
      case Op::Sle: return bit(a <= b);
      default: return std::nullopt;
    }
  }

  z3::context& context_;
  const Terms& terms_;
  const Inputs& inputs_;
  const std::set<InputId>& open_;
  z3::solver solver_;
  std::map<TermId, z3::expr> known_;
};

}  // namespace

ExactSolver::ExactSolver() = default;
ExactSolver::~ExactSolver() = default;

ExactSolver::Answer ExactSolver::solve(const Terms& terms, const Inputs& inputs, Constraint goal,
                                       std::span<const Constraint> kept, const Assignment& from,
                                       const Freedom& is_free) {
  const auto open_in = [&](Constraint constraint) {
    std::set<InputId> own = terms.inputs_of({0, constraint.condition});
    std::erase_if(own, [&](InputId input) {
      return inputs[input].kind != Input::Kind::Integer || inputs[input].describes_machine || !is_free(input);
    });
    return own;
  };
  std::set<InputId> open = open_in(goal);
  if (open.empty()) return {.is_impossible = true};
  if (has_opaque_term(terms, goal.condition) || ++questions_ > kMostQuestions) return {};
  size_t size = 0;
  const auto is_too_much = [&](Constraint one) { return (size += terms.cone(one.condition).size()) > kMostTerms; };
  if (is_too_much(goal) || std::ranges::any_of(kept, is_too_much)) return {};
  // Only the constraints that share an input with the goal, or with another of them.
  std::vector<Constraint> connected{goal};
  std::vector<Constraint> rest(kept.begin(), kept.end());
  const auto connects = [&](Constraint constraint) {
    std::set<InputId> own = open_in(constraint);
    if (std::ranges::none_of(own, [&](InputId input) { return open.contains(input); })) return false;
    open.merge(own);
    connected.push_back(constraint);
    return true;
  };
  while (std::erase_if(rest, connects) != 0) {
  }
  if (!context_) context_ = std::make_unique<z3::context>();
  Formula formula(*context_, terms, inputs, open);
  for (const Constraint constraint : connected) formula.require(constraint);
  Assignment assignment = from;
  z3::check_result result = z3::unknown;
  for (const unsigned bits : {7, 10, 13, 16, 20, 30}) {
    result = formula.check(bits, assignment);
    if (result != z3::unsat) break;
  }
  if (result == z3::sat) return {std::move(assignment)};
  return {.is_impossible = result == z3::unsat && formula.is_impossible()};
}

}  // namespace gpubmc::scan

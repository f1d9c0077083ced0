#include "scan/constraints.hpp"

#include <algorithm>
#include <bit>

namespace gpubmc::scan {
namespace {

constexpr unsigned kMostChanges = 120;
constexpr unsigned kDeepestInversion = 12;
constexpr size_t kTriesOfInput = 2;
constexpr size_t kMostGoals = 6;
constexpr uint64_t kLargestRoundValue = uint64_t{1} << 30;
constexpr uint64_t kSmallValues = 40;
constexpr uint64_t kOpaqueFactor = 16;
constexpr uint64_t kWorkOfLookup = 10;

// The values of one operand that may give the result, if the other operand stays.
std::vector<uint64_t> operands_for(Op op, uint64_t result, uint64_t other, bool is_first) {
  switch (op) {
    case Op::Add: return {result - other};
    case Op::Sub: return {is_first ? result + other : other - result};
    case Op::Mul: return {other != 0 ? result / other : 1};
    case Op::UDiv:
    case Op::SDiv: return {is_first ? result * other : other / std::max<uint64_t>(result, 1)};
    case Op::URem:
    case Op::SRem: return {is_first ? other + result : other};
    case Op::Shl: return {is_first ? result >> (other % 64) : std::countr_zero(result)};
    case Op::LShr:
    case Op::AShr: return {result << (other % 64)};
    case Op::Xor: return {result ^ other};
    case Op::Eq:
    case Op::Ne:
    case Op::Ult:
    case Op::Ule:
    case Op::Slt:
    case Op::Sle: return {other, other + 1, other - 1};
    default: return {result};
  }
}

}  // namespace

bool has_opaque_term(const Terms& terms, TermId root) {
  return std::ranges::any_of(terms.cone(root), [&](TermId id) { return terms[id].kind == Term::Kind::Opaque; });
}

std::vector<Constraint> path_of(std::span<const Branch> branches, const std::function<bool(const Branch&)>& is_kept) {
  std::vector<Constraint> path;
  for (const Branch& branch : branches) {
    // The entry that an index does name rules out the others.
    if (is_kept(branch) && (branch.holds || !branch.is_entry)) path.push_back({branch.condition, branch.holds});
  }
  return path;
}

// What a run has read last is the least settled. The machine is changed only if nothing else will do.
const Constraints::Cone& Constraints::cone_of(TermId term) {
  const auto [known, is_new] = cones_.try_emplace(term);
  Cone& cone = known->second;
  if (!is_new) return cone;
  cone.terms = terms_.cone(term);
  work_ += kWorkOfLookup * cone.terms.size();
  std::set<InputId> met;
  for (auto id = cone.terms.rbegin(); id != cone.terms.rend(); ++id) {
    cone.is_opaque |= terms_[*id].kind == Term::Kind::Opaque;
    const auto input = make_id<InputId>(terms_[*id].detail);
    if (terms_[*id].kind != Term::Kind::Input || !met.insert(input).second) continue;
    if (inputs_[input].kind != Input::Kind::Contents) cone.inputs.push_back(input);
  }
  // A pointer is made null only where the code asks whether it is.
  if (cone.inputs.size() > 1)
    std::erase_if(cone.inputs, [&](InputId input) { return inputs_[input].kind == Input::Kind::IsNull; });
  std::ranges::stable_partition(cone.inputs, [&](InputId input) { return !inputs_[input].describes_machine; });
  return cone;
}

bool Constraints::meets(Constraint constraint, const Assignment& assignment) {
  values_.resize(terms_.size());
  const std::vector<TermId>& cone = cone_of(constraint.condition).terms;
  work_ += kWorkOfLookup + cone.size();
  const auto value_of = [&](TermId id) { return id != kNone<TermId> ? values_[index(id)] : 0; };
  for (const TermId id : cone) {
    const Term& term = terms_[id];
    const auto [a, b, c] = term.operands;
    values_[index(id)] = term.kind == Term::Kind::Input
                             ? inputs_.value(make_id<InputId>(term.detail), assignment)
                             : evaluate(terms_, term, {value_of(a), value_of(b), value_of(c)});
  }
  return (value_of(constraint.condition) != 0) == constraint.holds;
}

void Constraints::invert(TermId id, uint64_t wanted, InputId input, std::vector<uint64_t>& found, unsigned depth) {
  const Term& term = terms_[id];
  if (term.kind == Term::Kind::Input) return found.push_back(wanted & mask_of(term.width));
  if (depth == 0 || term.kind == Term::Kind::Opaque || found.size() > kSmallValues) return;
  for (size_t at = 0; at < term.operands.size(); ++at) {
    const TermId operand = term.operands[at];
    if (operand == kNone<TermId> || std::ranges::count(cone_of(operand).inputs, input) == 0) continue;
    const bool is_binary =
        term.kind == Term::Kind::Operation && term.op != Op::Select && term.operands[1] != kNone<TermId>;
    for (const uint64_t value : is_binary
                                    ? operands_for(term.op, wanted, values_[index(term.operands[1 - at])], at == 0)
                                    : std::vector{wanted})
      invert(operand, value, input, found, depth - 1);
  }
}

// Powers of two come first, the nearest above before those below. No size is made negative.
std::vector<uint64_t> Constraints::values_for(std::span<const Constraint> goals, InputId input,
                                              const Assignment& from) {
  const uint64_t now = inputs_.value(input, from);
  std::vector<uint64_t> candidates;
  if (inputs_[input].kind == Input::Kind::Integer) {
    for (uint64_t value = 1; value <= kLargestRoundValue; value *= 2) {
      if (value > now) candidates.push_back(value);
    }
    for (uint64_t value = std::bit_floor(now); value > 0; value /= 2) candidates.push_back(value);
  }
  meets(goals.front(), from);
  invert(goals.front().condition, goals.front().holds ? 1 : 0, input, candidates, kDeepestInversion);
  for (uint64_t value = 1; value <= kSmallValues; ++value) candidates.push_back(value % kSmallValues);
  for (uint64_t step = 1; step <= kSmallValues && goals.size() > 1; ++step) candidates.push_back(now + step);
  std::vector<uint64_t> found;
  Assignment tried = from;
  for (const uint64_t value : candidates) {
    const unsigned width = inputs_[input].width;
    if (value > (width > 1 ? mask_of(width - 1) : 1) || std::ranges::count(found, value) != 0) continue;
    tried[input] = value;
    if (std::ranges::all_of(goals, [&](Constraint goal) { return meets(goal, tried); })) found.push_back(value);
    if (found.size() == kTriesOfInput) break;
  }
  return found;
}

std::optional<Assignment> Constraints::change(InputId input, Constraint goal, std::span<const Constraint> kept,
                                              Assignment from, const Freedom& is_free) {
  const Freedom stays_free = [&](InputId other) { return other != input && is_free(other); };
  const Assignment start = from;
  // A value may break what no other input can mend, such as a bound on this one. The next values must meet that too.
  std::vector<Constraint> goals{goal};
  for (size_t heeded = 0; heeded != goals.size() && heeded < kMostGoals;) {
    heeded = goals.size();
    for (const uint64_t value : values_for(goals, input, start)) {
      if (changes_left_ == 0) return std::nullopt;
      --changes_left_;
      from[input] = value;
      const auto broken = first_broken(kept, from);
      if (broken != kept.end() && std::ranges::none_of(cone_of(broken->condition).inputs, stays_free)) {
        if (goals.size() == heeded) goals.push_back(*broken);
        continue;
      }
      std::optional<Assignment> mended = broken != kept.end() ? mend(kept, from, stays_free) : from;
      if (mended && meets(goal, *mended)) return mended;
    }
  }
  return std::nullopt;
}

std::span<const Constraint>::iterator Constraints::first_broken(std::span<const Constraint> kept,
                                                                const Assignment& assignment) {
  return std::ranges::find_if(kept, [&](Constraint constraint) { return !meets(constraint, assignment); });
}

std::optional<Assignment> Constraints::mend(std::span<const Constraint> kept, const Assignment& from,
                                            const Freedom& is_free) {
  const auto broken = first_broken(kept, from);
  if (broken == kept.end()) return from;
  for (const InputId input : cone_of(broken->condition).inputs) {
    if (!is_free(input)) continue;
    if (std::optional<Assignment> mended = change(input, *broken, kept, from, is_free)) return mended;
  }
  return std::nullopt;
}

std::optional<Assignment> Constraints::repair(std::span<const Constraint> kept, const Assignment& from,
                                              const Freedom& is_free) {
  changes_left_ = kMostChanges;
  return mend(kept, from, is_free);
}

std::vector<Assignment> Constraints::solve(Constraint goal, std::span<const Constraint> kept, const Assignment& from,
                                           const Freedom& is_free, size_t count) {
  std::vector<Assignment> found;
  const Cone& cone = cone_of(goal.condition);
  for (const InputId input : cone.inputs) {
    if (found.size() == count || !is_free(input)) continue;
    changes_left_ = kMostChanges;
    if (std::optional<Assignment> changed = change(input, goal, kept, from, is_free))
      found.push_back(std::move(*changed));
  }
  if (!found.empty() || !cone.is_opaque) return found;
  // A size that went through floating point is most often too small.
  Assignment larger = from;
  for (const InputId input : cone.inputs) {
    if (is_free(input) && inputs_[input].kind == Input::Kind::Integer)
      larger[input] = inputs_.value(input, from) * kOpaqueFactor;
  }
  for (const InputId input : larger == from ? cone.inputs : std::vector<InputId>()) {
    if (is_free(input) && inputs_[input].kind == Input::Kind::Float && inputs_.value(input, from) != 0)
      larger[input] = 0;
  }
  if (larger != from) found.push_back(std::move(larger));
  return found;
}

}  // namespace gpubmc::scan

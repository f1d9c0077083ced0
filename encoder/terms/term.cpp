// The table of terms, and the Boolean structure that guards rely on.
#include "encoder/terms/term.hpp"

#include <algorithm>
#include <utility>

#include "core/support/invariant.hpp"

namespace gpubmc::encoder {
namespace {

constexpr size_t kImplicationBudget = 96;
constexpr int kCaseBudget = 512;
constexpr size_t kFirstSlots = 256;

uint32_t hash_of(const TermNode& node) {
  uint64_t hash = uint64_t{node.payload} << 24 | static_cast<uint64_t>(node.op) << 16 | node.width;
  for (const Term& argument : node.arguments) hash = mix(hash + argument.addend, index(argument.node));
  return static_cast<uint32_t>(hash);
}

bool are_equal(const TermNode& x, const TermNode& y) {
  return x.kind == y.kind && x.op == y.op && x.width == y.width && x.payload == y.payload && x.arguments == y.arguments;
}

}  // namespace

Terms::Terms() : nodes_(1), table_(kFirstSlots) {}

// The slot of an equal node, or else the empty one where it belongs.
Terms::Slot& Terms::slot_for(const TermNode& node, uint32_t hash) {
  for (size_t at = hash;; ++at) {
    Slot& slot = table_[at & (table_.size() - 1)];
    if (slot.node == TermId{} || (slot.hash == hash && are_equal(nodes_[index(slot.node)], node))) return slot;
  }
}

void Terms::grow_table() {
  for (const Slot& slot : std::exchange(table_, std::vector<Slot>(2 * table_.size()))) {
    if (slot.node != TermId{}) slot_for(nodes_[index(slot.node)], slot.hash) = slot;
  }
}

const TermNode* Terms::match(Term term, Op op) const {
  return !term.is_constant() && term.addend == 0 && (*this)[term].is(op) ? &(*this)[term] : nullptr;
}

Term Terms::make(TermNode node) {
  node.facts = infer(node);
  if (node.facts.low == node.facts.high) return Term::constant(static_cast<uint64_t>(node.facts.low), node.width);
  if (node.facts.known >= node.width) return Term::constant(node.facts.bits, node.width);
  const auto id = make_id<TermId>(nodes_.size());
  if (node.kind != TermNode::Kind::Variable && node.kind != TermNode::Kind::Deferred) {
    while (2 * nodes_.size() > table_.size()) grow_table();
    const uint32_t hash = hash_of(node);
    Slot& slot = slot_for(node, hash);
    if (slot.node != TermId{}) return {0, slot.node, node.width};
    slot = {id, hash};
  }
  nodes_.push_back(node);
  return {0, id, node.width};
}

Term Terms::make(Op op, unsigned width, Term a, Term b, Term c) {
  invariant(!(is_arithmetic(op) || is_comparison(op)) || (a.width == b.width && width == result_width(op, a.width)),
            "the operands of a term have one width");
  invariant(op != Op::Select || (a.width == 1 && b.width == width && c.width == width),
            "the cases of a term have one width");
  return make({.op = op, .width = static_cast<uint8_t>(width), .arguments = {a, b, c}});
}

Term Terms::variable(unsigned width, uint64_t at_most) {
  const Term limit = Term::constant(std::min(at_most, mask_of(width)), width);
  return make({.kind = TermNode::Kind::Variable, .width = limit.width, .arguments = {limit}});
}

Term Terms::unspecified(unsigned width, std::vector<Term> keys) {
  const auto [known, is_new] = unspecified_.try_emplace({width, std::move(keys)});
  if (is_new) known->second = variable(width);
  return known->second;
}

Term Terms::initial(ObjectId object, Term offset, unsigned width) {
  return make({TermNode::Kind::Initial, Op::Move, static_cast<uint8_t>(width), index(object), {offset}});
}

Term Terms::ordinal(ObjectId object, Term offset, Term largest, bool is_distinct) {
  has_permutation_ = has_permutation_ || is_distinct;
  return make({TermNode::Kind::Initial, Op::Move, largest.width, index(object), {offset, largest, truth(is_distinct)}});
}

Term Terms::deferred(unsigned width, std::function<Term()> build) {
  deferred_.emplace_back(std::move(build), Term{});
  return make(
      {TermNode::Kind::Deferred, Op::Move, static_cast<uint8_t>(width), static_cast<uint32_t>(deferred_.size() - 1)});
}

Term Terms::definition(Term deferred) {
  auto& [build, built] = deferred_[(*this)[deferred].payload];
  if (!built.exists()) built = build();
  return built;
}

bool Terms::implies(Term guard, Term condition) const {
  if (guard == condition || condition == kTrue || guard == kFalse) return true;
  if (condition == kFalse) return false;
  std::array<Term, kImplicationBudget + 2> work;  // NOLINT(*-member-init)
  size_t open = 0;
  work[open++] = guard;
  for (size_t steps = 0; open > 0 && steps < kImplicationBudget; ++steps) {
    const Term next = work[--open];
    if (next == condition) return true;
    // A node is newer than its arguments, so one that is older than the condition cannot contain it.
    const TermNode* conjunction = next.node > condition.node ? match(next, Op::And) : nullptr;
    if (conjunction == nullptr) continue;
    work[open++] = conjunction->arguments[0];
    work[open++] = conjunction->arguments[1];
  }
  return false;
}

Term Terms::both(Term guard, Term condition) {
  if (guard.is_constant()) return guard == kTrue ? condition : kFalse;
  if (implies(guard, condition)) return guard;
  if (implies(condition, guard)) return condition;
  if (implies(guard, !condition) || implies(condition, !guard)) return kFalse;
  if (const TermNode* excluded = match(!condition, Op::And)) {
    if (implies(guard, excluded->arguments[0])) return both(guard, !excluded->arguments[1]);
    if (implies(guard, !excluded->arguments[1])) return guard;
  }
  return make(Op::And, 1, guard, condition);
}

Term Terms::either(Term a, Term b) {
  const TermNode* first = match(a, Op::And);
  const TermNode* second = match(b, Op::And);
  if (first != nullptr && second != nullptr && first->arguments[0] == second->arguments[0]) {
    return both(first->arguments[0], either(first->arguments[1], second->arguments[1]));
  }
  return !both(!a, !b);
}

Term Terms::under(Term guard, Term term) const {
  while (!term.is_constant() && !guard.is_constant()) {
    if (term.width == 1 && (implies(guard, term) || implies(guard, !term))) return truth(implies(guard, term));
    const TermNode& node = (*this)[term];
    if (!node.is(Op::Select)) break;
    const bool holds = implies(guard, node.arguments[0]);
    if (!holds && !implies(guard, !node.arguments[0])) break;
    term = node.arguments[holds ? 1 : 2].plus(term.addend);
  }
  return term;
}

Term Terms::select(Term condition, Term then, Term otherwise) {
  if (condition.is_constant()) return condition == kTrue ? then : otherwise;
  then = under(condition, then);
  otherwise = under(!condition, otherwise);
  if (then == otherwise) return then;
  if (then.width == 1) {
    if (then.is_constant()) return then == kTrue ? either(condition, otherwise) : both(!condition, otherwise);
    if (otherwise.is_constant()) return otherwise == kTrue ? either(!condition, then) : both(condition, then);
  }
  if (condition.addend != 0) return make(Op::Select, then.width, !condition, otherwise, then);
  return make(Op::Select, then.width, condition, then, otherwise);
}

bool Terms::collect_cases(Term term, Term condition, int& budget, std::vector<std::pair<Term, uint64_t>>& found) {
  if (condition == kFalse) return true;
  if (term.is_constant()) {
    const auto same = std::ranges::find(found, term.addend, &std::pair<Term, uint64_t>::second);
    if (same == found.end()) {
      found.emplace_back(condition, term.addend);
    } else {
      same->first = either(same->first, condition);
    }
    return true;
  }
  const TermNode& node = (*this)[term];
  if (!node.is(Op::Select) || --budget < 0) return false;
  const auto [choice, then, otherwise] = node.arguments;
  return collect_cases(then.plus(term.addend), both(condition, choice), budget, found) &&
         collect_cases(otherwise.plus(term.addend), both(condition, !choice), budget, found);
}

std::vector<std::pair<Term, uint64_t>> Terms::cases(Term term) {
  std::vector<std::pair<Term, uint64_t>> found;
  int budget = kCaseBudget;
  if (!collect_cases(term, kTrue, budget, found)) found.clear();
  return found;
}

}  // namespace gpubmc::encoder

#include "encoder/formula/formula.hpp"

#include <algorithm>

#include "core/support/invariant.hpp"
#include "encoder/formula/permutations.hpp"

namespace gpubmc::encoder {
namespace {

constexpr uint64_t kClausesPerPoll = 4096;
// Of a question that rests on no more reads of permutations, every pair is told apart before it is asked.
constexpr size_t kFewReads = 16;

}  // namespace

void Formula::add(std::span<const Term> clause) {
  invariant(std::ranges::all_of(clause, [](Term literal) { return literal.width == 1; }), "a literal is a Boolean");
  if (std::ranges::find(clause, kTrue) != clause.end()) return;
  const size_t before = pending_.size();
  std::ranges::remove_copy(clause, std::back_inserter(pending_), kFalse);
  is_contradictory_ = is_contradictory_ || pending_.size() == before;
  pending_.emplace_back();
  if (++clauses_ % kClausesPerPoll == 0) budget().check();
}

// Sinz's sequential encoding.
void Formula::at_most_one(std::span<const Term> literals) {
  Term earlier = kFalse;
  for (size_t at = 0; at < literals.size(); ++at) {
    if (literals.size() <= thresholds().pairwise_literals) {
      for (const Term other : literals.first(at)) add({!other, !literals[at]});
      continue;
    }
    const Term so_far = fresh();
    add({!earlier, !literals[at]});
    add({!earlier, so_far});
    add({!literals[at], so_far});
    earlier = so_far;
  }
}

Term Formula::any_of(std::span<const Term> goals) {
  if (std::ranges::find(goals, kTrue) != goals.end()) return kTrue;
  if (std::ranges::all_of(goals, &Term::is_constant)) return kFalse;
  if (goals.size() == 1) return goals[0];
  std::vector<Term> clause(goals.begin(), goals.end());
  clause.push_back(!fresh());
  add(clause);
  if (terms_.has_permutation()) disjuncts_[!clause.back()].assign(goals.begin(), goals.end());
  return !clause.back();
}

void Formula::comment(std::string text) {
  if (context_.options.smt_dump != nullptr) comments_.emplace_back(pending_.size(), std::move(text));
}

void Formula::flush() {
  const PhaseTimer timer(stats_, "encode");
  if (!backend_) backend_.emplace(terms_, context_.options, budget());
  size_t begin = 0;
  uint64_t& sent = stats_.counts["clauses"];
  auto comment = comments_.begin();
  const auto comment_up_to = [&](size_t place) {
    for (; comment != comments_.end() && comment->first <= place; ++comment) backend_->comment(comment->second);
  };
  for (size_t at = 0; at < pending_.size(); ++at) {
    if (pending_[at].exists()) continue;
    comment_up_to(begin);
    backend_->add_clause(std::span(pending_).subspan(begin, at - begin));
    begin = at + 1;
    if (++sent % kClausesPerPoll == 0) budget().check();
  }
  comment_up_to(pending_.size());
  comments_.clear();
  pending_ = {};
}

std::optional<Valuation> Formula::solve(Term assumption) {
  if (assumption == kFalse || is_contradictory_) return std::nullopt;
  if (clauses_ == 0 && assumption == kTrue) return Valuation(terms_);
  // Without an assumption Z3 would hand the formula to a solver that cannot be added to.
  if (assumption == kTrue) assumption = fresh();
  if (terms_.has_permutation()) separate_reads(assumption);
  for (;;) {
    flush();
    const PhaseTimer timer(stats_, "solve");
    ++stats_.counts["solver calls"];
    std::optional<Valuation> model = backend_->solve(assumption);
    if (!model) return model;
    check_contents(*model);
    check_floats(*model);
    if (pending_.empty() && terms_.has_permutation()) model = without_clashes(std::move(*model), assumption);
    if (pending_.empty()) return model;
    ++stats_.counts["refinement rounds"];
  }
}

void Formula::separate_reads(Term assumption) {
  const auto several = disjuncts_.find(assumption);
  for (const Term goal : several != disjuncts_.end() ? several->second : std::vector{assumption}) {
    const std::vector<Term> reads = permutation_reads(terms_, std::array{goal});
    if (reads.size() > kFewReads) continue;
    for (size_t at = 0; at < reads.size(); ++at) {
      for (const Term other : std::span(reads).first(at)) {
        if (terms_[other].payload == terms_[reads[at]].payload) add({are_apart(terms_, reads[at], other)});
      }
    }
  }
}

// Most clashes are between reads that do not bear on the goal, and go away if those are given free values. None if
// that fails; clauses that forbid the clashes have then been added.
std::optional<Valuation> Formula::without_clashes(Valuation model, Term assumption) {
  Term goal = assumption;
  if (const auto several = disjuncts_.find(assumption); several != disjuncts_.end()) {
    const auto met = std::ranges::find_if(several->second, [&](Term one) { return model.holds(one); });
    if (met != several->second.end()) goal = *met;
  }
  const std::vector<Term> own = permutation_reads(terms_, std::array{goal});
  const std::unordered_set<Term, TermHash> is_own(own.begin(), own.end());
  std::vector<Term> reads = backend_->applications();
  std::ranges::stable_partition(reads, [&](Term read) { return is_own.contains(read); });
  const Clashes clashes = clashes_in(terms_, reads, model);
  if (clashes.pairs.empty()) return model;
  ++stats_.counts["solver calls"];
  if (std::optional<Valuation> repaired = backend_->solve(terms_.both(assumption, clashes.repair))) {
    check_contents(*repaired);
    check_floats(*repaired);
    if (pending_.empty() && clashes_in(terms_, backend_->applications(), *repaired).pairs.empty()) return repaired;
  }
  for (const auto& [read, other] : clashes.pairs) add({are_apart(terms_, read, other)});
  return std::nullopt;
}

bool Formula::refutes(Term assumption) {
  if (assumption == kFalse || is_contradictory_) return true;
  if (assumption == kTrue) return false;
  flush();
  const PhaseTimer timer(stats_, "solve");
  ++stats_.counts["solver calls"];
  return backend_->refutes(assumption);
}

void Formula::check_contents(Valuation& model) {
  std::map<std::pair<ObjectId, int64_t>, std::pair<Term, unsigned>> first_reader;
  for (const Term read : backend_->applications()) {
    const TermNode& node = terms_[read];
    if (node.kind != TermNode::Kind::Initial) continue;
    const Term offset = node.arguments[0];
    for (unsigned at = 0; at < read.width / 8U; ++at) {
      const std::pair address(make_id<ObjectId>(node.payload), static_cast<int64_t>(model[offset] + at));
      const auto byte = static_cast<uint8_t>(model[read] >> 8 * at);
      const auto [other, other_at] = first_reader.try_emplace(address, read, at).first->second;
      if (model.contents.try_emplace(address, byte).first->second == byte) continue;
      const unsigned before = std::min(at, other_at);
      const unsigned width = 8 * before + std::min(read.width - 8 * at, other.width - 8 * other_at);
      add({!terms_.equal(offset.plus(at), terms_[other].arguments[0].plus(other_at)),
           terms_.equal(terms_.extract(read, 8 * (at - before), width),
                        terms_.extract(other, 8 * (other_at - before), width))});
    }
  }
}

void Formula::check_floats(Valuation& model) {
  std::map<std::array<uint64_t, 5>, Term> first_result;
  for (const Term result : backend_->applications()) {
    const TermNode& node = terms_[result];
    if (!node.is(Op::Float)) continue;
    const auto [a, b, c] = node.arguments;
    const Term other =
        first_result.try_emplace({node.payload, node.width, model[a], model[b], model[c]}, result).first->second;
    if (model[other] == model[result]) continue;
    const auto [x, y, z] = terms_[other].arguments;
    add({!terms_.equal(a, x), !terms_.equal(b, y), !terms_.equal(c, z), terms_.equal(result, other)});
  }
}

bool Formula::correct_floats(Valuation& model) {
  if (!backend_) return false;
  bool any_wrong = false;
  const auto is_as_modelled = [&](Term term) { return terms_.equal(term, Term::constant(model[term], term.width)); };
  for (const Term result : backend_->applications()) {
    const TermNode& node = terms_[result];
    if (!node.is(Op::Float) || model.exact(node) == model[result]) continue;
    any_wrong = true;
    const auto [a, b, c] = node.arguments;
    add({!is_as_modelled(a), !is_as_modelled(b), !is_as_modelled(c),
         terms_.equal(result, Term::constant(model.exact(node), result.width))});
  }
  return any_wrong;
}

}  // namespace gpubmc::encoder

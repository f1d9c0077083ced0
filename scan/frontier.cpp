#include "scan/frontier.hpp"

#include <algorithm>
#include <utility>

namespace gpubmc::scan {
namespace {

// Enough for a loop that doubles a block's size. One that seeks an equal value is tried at each that the trace has.
constexpr unsigned kIterationsTried = 11;
constexpr unsigned kSweptPowers = 21;
constexpr unsigned kMostOtherPaths = 128;
constexpr Frontier::Costs kMostFurther{.steps = 1'000'000, .work = 10'000'000};

bool is_equality(const Term& term) {
  return term.kind == Term::Kind::Operation && (term.op == Op::Eq || term.op == Op::Ne);
}

}  // namespace

void Frontier::add(const Assignment& assignment, const std::shared_ptr<const Trace>& trace, bool has_new_launch) {
  tried_.insert(assignment);
  if (has_new_launch && last_site_) fruitful_sites_.insert(*last_site_);
  const std::vector<Branch>& branches = trace->branches;
  std::map<uint64_t, unsigned> arrivals;
  std::vector<unsigned> iteration;
  for (const Branch& branch : branches) {
    taken_.emplace(branch.site, branch.holds);
    iterations_.emplace(Way(branch.site, branch.holds), iteration.emplace_back(arrivals[branch.site]++));
  }
  for (size_t at = 0; at < branches.size(); ++at) {
    const Branch& branch = branches[at];
    if (branch.other_fails || !(branch.other_launches || branch.is_in_library) || (branch.is_entry && branch.holds))
      continue;
    const Way other(branch.site, !branch.holds);
    const bool is_new_iteration = iterations_.emplace(other, iteration[at]).second && !branch.is_entry &&
                                  (iteration[at] < kIterationsTried || is_equality(trace->terms[branch.condition]));
    const auto queue = [&](Kind kind) { open_[kind].push_back({assignment, trace, at}); };
    if (!taken_.contains(other) && queued_.insert(other).second) {
      queue(branch.is_in_library ? kLibrary : branch.is_entry ? kEntry : kCode);
    } else if (is_new_iteration) {
      queue(kIteration);
    } else if (iteration[at] == 0) {
      queue(has_new_launch ? kCombination : kAnyPath);
    }
  }
}

std::optional<Frontier::Next> Frontier::next() {
  for (const Kind kind : {kCode, kEntry, kLibrary, kCombination, kIteration, kAnyPath}) {
    if (kind == kLibrary && !sweeps_.empty()) return next_of_sweep();
    for (std::deque<Reversal>& open = open_[kind]; !open.empty();) {
      const Reversal reversal = std::move(open.front());
      open.pop_front();
      const uint64_t site = reversal.trace->branches[reversal.branch].site;
      if (kind == kCombination && !fruitful_sites_.contains(site)) {
        open_[kAnyPath].push_back(reversal);
        continue;
      }
      if (kind > kEntry && !can_go_further(kind)) return std::nullopt;
      std::optional<Assignment> assignment = solve(reversal, kind);
      if (!assignment || (kind > kEntry && tried_.contains(*assignment))) continue;
      last_site_ = site;
      return Next{std::move(*assignment), site, kind > kEntry};
    }
  }
  return std::nullopt;
}

bool Frontier::can_go_further(Kind kind) {
  is_cut_short_ = further_.steps > kMostFurther.steps || further_.work > kMostFurther.work ||
                  (kind == kAnyPath && ++other_paths_ > kMostOtherPaths);
  return !is_cut_short_;
}

std::optional<Frontier::Next> Frontier::next_of_sweep() {
  if (!can_go_further(kLibrary)) return std::nullopt;
  Next first = std::move(sweeps_.front());
  sweeps_.pop_front();
  last_site_ = first.site;
  return first;
}

// The path up to that branch stays as it was if that can be, or else as far as the launch needs it.
std::optional<Assignment> Frontier::solve(const Reversal& reversal, Kind kind) {
  const Terms& terms = reversal.trace->terms;
  const Branch& branch = reversal.trace->branches[reversal.branch];
  const Constraint goal{branch.condition, !branch.holds};
  const std::span<const Branch> before(reversal.trace->branches.data(), reversal.branch);
  const std::vector<Constraint> path = path_of(before, [](const Branch&) { return true; });
  const Freedom is_free = [&](InputId input) { return is_callers(input); };
  if (std::exchange(solved_, reversal.trace) != reversal.trace) constraints_.reset();
  Constraints& constraints = constraints_ ? *constraints_ : constraints_.emplace(terms, inputs_);
  const uint64_t work = constraints.work();
  std::vector<Assignment> found = constraints.solve(goal, path, reversal.assignment, is_free);
  if (kind > kEntry) further_.work += constraints.work() - work + path.size();
  if (kind > kEntry) return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
  if (has_opaque_term(terms, goal.condition)) {
    for (const InputId input : terms.inputs_of({0, goal.condition})) sweep(reversal, input);
  }
  ExactSolver::Answer answer = found.empty() ? solver_.solve(terms, inputs_, goal, path, reversal.assignment, is_free)
                                             : ExactSolver::Answer{std::move(found[0])};
  if (!answer.is_impossible) wanted_.emplace(branch.site, goal.holds);
  if (answer.assignment) return std::move(answer.assignment);
  const std::vector<Constraint> checks = path_of(before, [](const Branch& one) { return one.other_fails; });
  found = constraints.solve(goal, checks, reversal.assignment, is_free);
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

// A term that is not followed is most often a logarithm of the size, or a quotient in floating point.
void Frontier::sweep(const Reversal& reversal, InputId input) {
  if (inputs_[input].kind != Input::Kind::Integer || !is_callers(input) || !swept_.insert(input).second) return;
  for (unsigned power = 0; power < std::min(kSweptPowers, inputs_[input].width - 1); ++power) {
    sweeps_.push_back({reversal.assignment, reversal.trace->branches[reversal.branch].site, true});
    sweeps_.back().assignment[input] = uint64_t{1} << power;
  }
}

bool Frontier::has_missed_path() const { return !std::ranges::includes(taken_, wanted_) || is_cut_short_; }

}  // namespace gpubmc::scan

// Why a loop ends, and after how many iterations.
#include "solver/summary/algebra/substitution.hpp"
#include "solver/summary/run/draws.hpp"
#include "solver/summary/run/loop_summariser.hpp"
#include "solver/summary/run/restorer.hpp"

namespace gpubmc::summary {
namespace {

constexpr size_t kMaxRankedSlots = 5;
constexpr uint32_t kMaxRankDepth = 5;

}  // namespace

// From the condition under which a period at the trial counter goes round.
bool LoopSummariser::guess_limits(Condition repeats) {
  limits_.clear();
  Substitution at_start(algebra_);
  at_start.set(counter_, {0});
  Substitution at_next(algebra_);
  at_next.set(counter_, {1});
  const Marks counts = Marks{1} << level_;
  const auto add = [&](Condition literal) {
    const Form form = algebra_.form_of(literal);
    if ((algebra_.marks(form) & counts) == 0) return;
    const Limit limit{at_start(form), algebra_.subtract(at_start(form), at_next(form))};
    if (algebra_.range(limit.step, entering_.guard).low < 1 ||
        algebra_.range(limit.step).magnitude() > power_of_two(64) ||
        algebra_.subtract(limit.start, algebra_.multiply(limit.step, counter_)) != form)
      return;
    // Of two that differ by a constant, one is enough.
    const auto twin = std::ranges::find_if(
        limits_, [&](const Limit& own) { return own.step == limit.step && own.start.sum == limit.start.sum; });
    twin == limits_.end() ? limits_.push_back(limit) : void(twin->start = std::min(twin->start, limit.start));
  };
  for (const Condition literal : algebra_.implied(repeats)) add(literal);
  if (!limits_.empty()) return true;
  // The test may be `!=`.
  for (const Condition literal : algebra_.literals_in(repeats)) {
    add(literal);
    add(!literal);
  }
  limits_.resize(std::min<size_t>(limits_.size(), 1));
  return !limits_.empty();
}

Condition LoopSummariser::limits_hold(Form counter) {
  Condition all = kAlways;
  for (const auto& [start, step] : limits_)
    all = algebra_.both(
        all, algebra_.at_least_zero(algebra_.subtract(start, algebra_.multiply(step, counter)), entering_.guard));
  return all;
}

// Sets last_ to the first counter at which a limit fails, and most_ to a bound on that.
void LoopSummariser::count_iterations() {
  const auto least = [&](Form a, Form b) {
    return algebra_.select(algebra_.at_least_zero(algebra_.subtract(b, a), entering_.guard), a, b);
  };
  for (const Limit& limit : limits_) {
    const Form count = algebra_.floor(limit.start, limit.step) + 1;
    const Int most =
        floor_of(algebra_.range(limit.start, entering_.guard).high, algebra_.range(limit.step, entering_.guard).low) +
        1;
    const bool is_first = &limit == limits_.data();
    last_ = is_first ? count : least(last_, count);
    most_ = is_first ? most : std::min(most_, most);
  }
  last_ = algebra_.select(algebra_.at_least_zero(last_, entering_.guard), last_, {0});
}

// Each try that fails has found the location changed since the try before, and writes nothing; each success leaves the
// loop. Only so many writes are made, so the loop ends.
bool LoopSummariser::retries_exchange(const Waiting& back) {
  return std::ranges::any_of(executor_.task_->exchanges, [&](const Executor::Swap& exchange) {
    const auto tries_again = [&](const Slot& slot) {
      return !slot.step && !slot.awaits && value_of(slot, counter_) == exchange.expected &&
             read(slot, back) == exchange.found;
    };
    const auto spoils = [&](const Access& access) {
      return access.instruction != exchange.instruction && !only_reads(access.instruction->op) &&
             algebra_.both(access.guard, back.guard) != kNever;
    };
    return exchange.loop == executor_.nest_.back().loop && (exchange.place >> level_ & 1) == 0 &&
           algebra_.implies(back.guard, algebra_.both(exchange.guard, !exchange.succeeds)) &&
           std::ranges::any_of(slots_, tries_again) &&
           std::ranges::none_of(std::span(executor_.task_->launch->accesses).subspan(recorded_.accesses), spoils);
  });
}

// Each iteration that goes round has reserved a value of its own below some limit, and there are only so many.
bool LoopSummariser::exhausts_counter(const Waiting& back) {
  Launch* launch = executor_.task_->launch;
  if (launch == nullptr || period_ != 1) return false;
  const auto always = [&](Condition guard, Condition claim) {
    return executor_.decider_.proves(guard, claim, Decider::Effort::Small);
  };
  for (const Reservation& drawn : reservations_in(algebra_, *launch, std::array{back.guard})) {
    Draw& draw = launch->draws[drawn.draw - launch->draws.data()];
    const Int limit = algebra_.range(drawn.first, back.guard).high;
    if (draw.nest != executor_.nest_ || algebra_.as_atom(drawn.first)->arguments.back() != counter_ ||
        limit == algebra_.range(drawn.first).high ||
        !always(back.guard, algebra_.both(drawn.is_made, algebra_.at_least_zero(drawn.amount - 1))) ||
        !always(algebra_.both(back.guard, draw.guard), algebra_.at_most(draw.first, {limit})))
      continue;
    draw.limit = limit;
    launch->facts.push_back(
        algebra_.either(!algebra_.both(entering_.guard, algebra_.less(counter_, last_)), back.guard));
    note_carried_values(back);
    return true;
  }
  return false;
}

// A slot may hold a draw of the iteration before.
void LoopSummariser::note_carried_values(const Waiting& back) {
  Substitution before(algebra_);
  before.set(counter_, counter_ - 1);
  const Condition is_first = !algebra_.at_least_zero(counter_ - 1);
  const Condition runs = algebra_.both(entering_.guard, algebra_.at_most(counter_, last_));
  for (const Slot& slot : slots_) {
    if (slot.step || slot.awaits) continue;
    const auto number = [&](Form word, Condition guard) {
      const Restorer narrowed(words_.guard, guard);
      return words_.as_signed(word, slot.width);
    };
    const Form now = number(value_of(slot, counter_), entering_.guard);
    const Condition follows = algebra_.choose(
        is_first, algebra_.equal(now, number(slot.first, entering_.guard)),
        algebra_.both(before(back.guard), algebra_.equal(now, before(number(read(slot, back), back.guard)))));
    executor_.task_->launch->facts.push_back(algebra_.either(!runs, follows));
  }
}

// A slot, or the difference of two, that falls or rises in every iteration. Words are finite, so the loop ends.
bool LoopSummariser::has_rank(const Waiting& back) {
  if ((decides_ >> level_ & 1) == 0) return false;
  std::vector<Form> changes;
  for (const bool is_signed : {true, false}) {
    const size_t first = changes.size();
    for (const Slot& slot : slots_) {
      if (slot.step || slot.awaits || slot.width < 8 || changes.size() == first + kMaxRankedSlots) continue;
      const Form now = value_of(slot, counter_);
      const Form next = read(slot, back);
      if (const Atom* atom = algebra_.as_atom(next); atom != nullptr && atom->is_leaf()) continue;
      const auto number = [&](Form word) {
        return is_signed ? words_.as_signed(word, slot.width) : words_.as_unsigned(word, slot.width);
      };
      changes.push_back(algebra_.subtract(number(next), number(now)));
    }
    for (size_t one = first, end = changes.size(); one < end; ++one) {
      for (size_t other = first; other < one; ++other)
        changes.push_back(algebra_.subtract(changes[one], changes[other]));
    }
  }
  const auto always = [&](Condition claim) {
    return executor_.decider_.proves(back.guard, claim, Decider::Effort::Small);
  };
  std::erase_if(changes, [&](Form change) {
    return algebra_.depth(change) > kMaxRankDepth || algebra_.range(change).magnitude() > power_of_two(48);
  });
  return std::ranges::any_of(changes, [&](Form change) {
    return always(!algebra_.at_least_zero(change)) || always(algebra_.at_least_zero(change - 1));
  });
}

// Whether the loop is no wait, even if it never ends: no iteration is idle, each decides anew whether to leave, and it
// meets no other thread and watches no location that the launch writes. Then no number of iterations is a finding.
bool LoopSummariser::only_computes() {
  const auto counts = [](const Slot& slot) {
    return !slot.cell && slot.step && slot.step->is_constant() && slot.step != Form{};
  };
  if ((loop_.can_idle && std::ranges::none_of(slots_, counts)) || (decides_ >> level_ & 1) == 0) return false;
  const Launch* launch = executor_.task_->launch;
  if (launch == nullptr) return true;
  const auto watches = [&](const Access& access) {
    const bool moves = (algebra_.marks(access.offset) >> level_ & 1) != 0;
    return access.instruction->op != Op::Store &&
           (is_atomic(access.instruction->access.order) || access.instruction->access.is_volatile ||
            (!moves && (access.space == Space::Shared || executor_.task_->written.contains(access.object))));
  };
  return launch->barriers.size() == recorded_.barriers &&
         std::ranges::none_of(std::span(launch->accesses).subspan(recorded_.accesses), watches);
}

}  // namespace gpubmc::summary

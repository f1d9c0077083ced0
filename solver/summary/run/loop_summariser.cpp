#include "solver/summary/run/loop_summariser.hpp"

#include "solver/summary/algebra/substitution.hpp"

namespace gpubmc::summary {
namespace {

constexpr Int kTrialIterations = power_of_two(40);

constexpr unsigned kMaxRounds = 12;
// No ranking function of two words falls more often.
constexpr Int kAnyIterations = power_of_two(65);
constexpr double kAssumedIterations = 16;  // of such a loop, for the estimate of work
// A loop that starts tasks is unrolled up to so many iterations, or if its summary is not exact, so many.
constexpr Int kFewTasks = 24;
constexpr Int kManyTasks = 2000;
constexpr Int kMaxUnrolledOpenly = 64;
constexpr uint64_t kLast = UINT64_MAX;

}  // namespace

LoopSummariser::LoopSummariser(Executor& executor, Executor::Frame& frame, LoopId id, const Waiting& entering,
                               Instance context, bool is_at_start, bool may_start_tasks)
    : executor_(executor),
      frame_(frame),
      id_(id),
      entering_(entering),
      context_(context),
      is_at_start_(is_at_start),
      may_start_tasks_(may_start_tasks),
      others_(std::exchange(frame.waiting, {})) {
  if (executor_.task_->launch == nullptr) executor_.take_chain(*executor_.task_, entering.knows, entering.guard);
  if (may_start_tasks_) order_ = executor_.order_;
  executor_.attempted_.insert(id_);
  ++executor_.attempts_;
  executor_.attempts_without_tasks_ += may_start_tasks_ ? 0 : 1;
}

LoopSummariser::~LoopSummariser() {
  executor_.attempted_.erase(id_);
  --executor_.attempts_;
  executor_.attempts_without_tasks_ -= may_start_tasks_ ? 0 : 1;
  memory_.release();
  frame_.waiting = std::move(others_);
}

// Back to the start of the loop.
void LoopSummariser::take_back() {
  executor_.undo_to(recorded_);
  memory_.undo_to(memory_mark_);
  if (order_) executor_.order_ = *order_;
  frame_.waiting.clear();
  frame_.context = outer_context_;
  words_.coordinates.resize(level_);
  words_.is_guessing = was_guessing_;
  words_.guard = entering_.guard;
  executor_.nest_.resize(nest_size_);
  executor_.repeats_ = repeats_;
  executor_.depth_ = depth_;
}

LoopSummariser::Result LoopSummariser::run() {
  Result result = Result::NoLimit;
  try {
    if (level_ < kMaxCoordinates) result = search();
  } catch (const Executor::NotRepeatable& obstacle) {
    result = obstacle.is_task ? Result::StartsTasks : Result::NoLimit;
  } catch (const Declined&) {
    result = Result::NoLimit;
  }
  result == Result::Summarised ? conclude() : take_back();
  return result;
}

// A summary that loses values, or does not show that the loop ends, is the last resort.
LoopSummariser::Result LoopSummariser::search() {
  if (!guess_steps(1)) return Result::Short;
  Quality quality = attempt(true);
  if (quality == Quality::Single) return Result::Short;
  if (quality <= Quality::MayGoOn && is_open_on_data_ && !may_start_tasks_) {
    if (guess_steps(1) && attempt(false) >= (quality == Quality::NoLimit ? Quality::MayGoOn : Quality::Doubtful))
      return Result::Summarised;
    if (quality == Quality::MayGoOn && guess_steps(1)) quality = attempt(true);
  }
  if (quality <= Quality::NoLimit) return Result::NoLimit;
  const Thresholds& thresholds = executor_.context_.options.thresholds;
  const bool can_unroll = last_.is_constant() || most_ <= kMaxUnrolledOpenly || (!is_open_ && !may_start_tasks_);
  if (may_start_tasks_ && can_unroll && most_ <= std::min<Int>(kFewTasks, thresholds.unrolled_on_host))
    return Result::Short;
  if (quality == Quality::Exact) return Result::Summarised;
  const double allowed =
      executor_.task_->launch != nullptr ? thresholds.unrolled_in_kernel : thresholds.unrolled_on_host;
  if (can_unroll && static_cast<double>(most_) * work_of_iteration_ <= allowed) return Result::Short;
  const Int iterations = most_;
  const auto is_good = [&](Quality own) {
    return own > (!may_start_tasks_ || !can_unroll ? Quality::NoLimit
                  : iterations > kManyTasks        ? Quality::Doubtful
                                                   : Quality::Lossy);
  };
  if (std::ranges::none_of(slots_, [](const Slot& slot) { return slot.was_known && !slot.step; }))
    return is_good(quality) ? Result::Summarised : Result::Short;
  bool settles = false;
  if (const unsigned period = find_period(settles); period > 1 && guess_steps(period)) {
    if (const Quality periodic = attempt(true); periodic >= quality && is_good(periodic)) return Result::Summarised;
  }
  if (settles && is_at_start_) return Result::AfterFirst;
  return is_good(quality) && guess_steps(1) && is_good(attempt(true)) ? Result::Summarised : Result::Short;
}

Executor::Waiting LoopSummariser::iterate(Waiting path, unsigned count) {
  Instance context = context_;
  for (; count > 0 && path.guard != kNever; --count, context = next_iteration(context))
    path = executor_.run_iteration(frame_, loop_, std::move(path), context);
  words_.guard = path.guard;
  return path;
}

void LoopSummariser::forget_overwritten(uint64_t name) {
  for (const auto& [object, runs] : overwritten_) {
    for (const Range& bytes : runs) memory_.forget(object, bytes, words_.opaque(name, Range::of_any(64), kCoordinates));
  }
}

// One period from the guessed state at counter_.
Executor::Waiting LoopSummariser::run_symbolic(Condition guard) {
  words_.coordinates.push_back(counter_);
  const Level level{++executor_.positions_, counter_};
  executor_.nest_.push_back(level);
  forget_overwritten(name_);
  Waiting path = entering_;
  const std::vector<Form> handles = may_start_tasks_ ? stand_in_for_tasks(path) : std::vector<Form>{};
  Leap leap{.moment = {executor_.task_->id, context_}, .level = level, .last = last_};
  for (const Slot& slot : slots_) {
    const Form value = slot.awaits ? handles[&slot - slots_.data()] : value_of(slot, counter_);
    const bool is_patched = slot.step && slot.step != Form{};
    if (slot.cell) {
      const auto offset = static_cast<int64_t>(slot.cell->bytes.low);
      memory_.write(slot.cell->object, offset, slot.cell->size(), value, entering_.guard);
      if (is_patched) leap.cells.push_back({slot.cell->object, offset, static_cast<uint8_t>(slot.cell->size()), value});
    } else {
      path.values[slot.carried] = value;
      const Reg reg = (*frame_.function)[loop_.header].carried[slot.carried];
      if (is_patched) leap.registers.emplace_back(Operand::of(reg, slot.width), value);
    }
  }
  // In replay a kernel's own objects have other ids.
  const auto is_no_address = [&](const auto& own) { return algebra_.range(own.second).magnitude() <= INT32_MAX; };
  const bool is_portable = executor_.task_->launch == nullptr ||
                           (nest_size_ == 0 && leap.cells.empty() &&
                            (!executor_.task_->shows_own_address ||
                             (executor_.pipeline() != nullptr && std::ranges::all_of(leap.registers, is_no_address))));
  if (is_portable && !words_.is_guessing) executor_.leaps().push_back(std::move(leap));
  path.guard = guard;
  return iterate(std::move(path), period_);
}

// With a counter that is taken not to wrap, which shows the limits.
bool LoopSummariser::find_limits() {
  counter_ = algebra_.coordinate(level_, {0, kTrialIterations}, kTrial);
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    words_.is_guessing = true;
    const Waiting back = run_symbolic(entering_.guard);
    if (!guess_limits(back.guard)) return false;
    if (weaken(back)) continue;
    take_back();
    count_iterations();
    return most_ >= 1 && most_ <= kAnyIterations;
  }
  return false;
}

// Until the guess stands. Gives the path that goes round.
std::optional<Executor::Waiting> LoopSummariser::run_inductively() {
  const Form by_limits = last_;
  // Within a loop that is only being guessed, the limits may depend on its trial counter.
  counter_ = algebra_.coordinate(level_, {0, most_}, algebra_.marks(by_limits) & kTrial);
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    Condition runs = limits_hold(counter_ - 1);
    if (limits_hold({-1}) != kAlways) runs = algebra_.either(runs, !algebra_.at_least_zero(counter_ - 1));
    runs = algebra_.both(entering_.guard, runs);
    if (leaves_early_) {
      Form early = words_.opaque(mix(name_, kLast), {0, most_}, *leaves_early_);
      if (leaves_by_warps_) early = executor_.in_lane({0})(early);
      runs = algebra_.both(runs, algebra_.at_most(counter_, early));
      last_ = algebra_.select(algebra_.at_most(early, by_limits), early, by_limits);
    }
    executor_.repeats_ = repeats_ * (limits_.empty() ? kAssumedIterations : static_cast<double>(most_));
    Waiting back = run_symbolic(runs);
    if (weaken(back)) continue;
    const Condition may_repeat = algebra_.both(runs, limits_hold(counter_));
    const Condition decision = algebra_.simplify(back.guard, may_repeat);
    decides_ = algebra_.marks(decision);
    if (!leaves_early_ && (decides_ & kData) == 0 &&
        (was_guessing_ || executor_.decider_.proves(may_repeat, back.guard, Decider::Effort::Small)))
      return back;
    const Marks depends_on = decides_ & ((Marks{1} << level_) - 1);
    const bool splits_warps = leaves_by_warps_ && leaves_early_ && (depends_on & ~*leaves_early_) == 0 &&
                              executor_.in_lane({0})(decision) != decision;
    if (leaves_early_ && (depends_on & ~*leaves_early_) == 0 && !splits_warps) return back;
    leaves_by_warps_ &= !splits_warps;
    leaves_early_ = leaves_early_.value_or(0) | depends_on;
    take_back();
  }
  return std::nullopt;
}

LoopSummariser::Quality LoopSummariser::attempt(bool has_limits) {
  const std::pair losses(memory_.losses, executor_.needed_losses_);
  limits_.clear();
  leaves_early_ = has_limits ? std::nullopt : std::optional<Marks>(0);
  leaves_by_warps_ = !has_limits && executor_.task_->launch != nullptr;
  last_ = {most_ = kAnyIterations};
  if (has_limits && !find_limits()) return Quality::NoLimit;
  if (last_ == Form{1} && period_ == 1 && !may_start_tasks_) return Quality::Single;
  const std::optional<Waiting> back = run_inductively();
  if (!back) return Quality::NoLimit;
  repeats_when_ = back->guard;
  const bool is_doubtful = executor_.has_gaps_since(recorded_);
  const Condition ends = has_limits ? algebra_.both(limits_hold(counter_), algebra_.less(counter_, {most_})) : kNever;
  // The proof of a pipeline's block shows that its waits end.
  const bool is_left_to_block = !has_limits && executor_.pipeline() != nullptr;
  if (!was_guessing_ && !is_left_to_block &&
      !(has_limits ? executor_.decider_.proves(back->guard, ends)
                   : retries_exchange(*back) || exhausts_counter(*back) || has_rank(*back))) {
    const size_t count = executor_.doubts().size();
    executor_.doubt(
        !ends, std::nullopt, loop_.site,
        has_limits ? "the counter of this loop may wrap round, or miss its limit" : "this loop was not shown to end");
    if (has_limits || !only_computes()) return Quality::MayGoOn;
    if (executor_.doubts().size() > count) executor_.doubts().back().is_caveat = true;
  }
  if (is_doubtful) return Quality::Doubtful;
  // A short copy may be of a struct, with sizes and pointers that the slice does not follow.
  const bool is_lossy = (most_ <= kMaxUnrolledOpenly && memory_.losses != losses.first) ||
                        executor_.needed_losses_ != losses.second || (leaves_early_ && !is_open_on_data_) ||
                        std::ranges::any_of(slots_, [](const Slot& slot) { return slot.was_known && !slot.step; });
  return is_lossy ? Quality::Lossy : Quality::Exact;
}

// The paths that left at the symbolic counter become those that leave at the last one.
void LoopSummariser::conclude() {
  Substitution at_last(algebra_);
  at_last.set(counter_, last_);
  std::map<CodeBlockId, Waiting> leaving = std::exchange(frame_.waiting, {});
  std::vector<std::vector<Form>> cells;
  for (const auto& [target, path] : leaving) {
    std::vector<Form>& own = cells.emplace_back();
    for (const Slot& slot : slots_) own.push_back(slot.cell ? at_last(read(slot, path)) : Form{});
  }
  words_.coordinates.resize(level_);
  executor_.nest_.resize(nest_size_);
  executor_.repeats_ = repeats_;
  if (!last_.is_constant()) executor_.summary_.has_unknown_trip_count = true;
  ++executor_.context_.stats.counts["summarised loops"];

  memory_.discard_since(memory_mark_);
  forget_overwritten(mix(name_, kLast - 1));
  conclude_fills(repeats_when_);
  // The loop ends, so the last way out takes whatever the others do not.
  Condition left = entering_.guard;
  size_t taken = 0;
  for (auto& [target, path] : leaving) {
    const std::vector<Form>& values = cells[taken++];
    path.guard =
        taken == leaving.size() ? left : algebra_.both(left, at_last(algebra_.simplify(path.guard, entering_.guard)));
    left = algebra_.both(left, !path.guard);
    if (path.guard == kNever) continue;
    for (Form& value : path.values) value = at_last(value);

    for (size_t at = 0; at < slots_.size(); ++at) {
      if (const auto& cell = slots_[at].cell)
        memory_.write(cell->object, cell->bytes.low, cell->size(), values[at], path.guard);
    }
    executor_.merge(others_[target], std::move(path));
  }
}

}  // namespace gpubmc::summary

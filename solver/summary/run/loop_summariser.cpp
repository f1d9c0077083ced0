#include "solver/summary/run/loop_summariser.hpp"

#include <numeric>

#include "solver/summary/algebra/substitution.hpp"

namespace gpubmc::summary {
namespace {

constexpr Int kTrialIterations = power_of_two(40);
constexpr unsigned kMaxPeriod = 16;
constexpr unsigned kMaxRounds = 12;
constexpr unsigned kMaxWidenings = 2;
constexpr Int kMaxUnrolledOpenly = 64;
constexpr uint64_t kLast = UINT64_MAX;

// The width of a register, from any instruction or move that assigns it.
unsigned width_of(const Function& function, const Loop& loop, Reg reg) {
  for (size_t at = index(loop.header); at < index(loop.end); ++at) {
    for (const Edge& edge : function.blocks[at].end.edges) {
      for (const Edge::Move& move : edge.moves) {
        if (move.to.reg() == reg) return move.to.width;
      }
    }
  }
  for (size_t at = index(loop.header); at < index(loop.end); ++at) {
    for (const Instruction& instruction : function.blocks[at].body) {
      for (const Operand& result : instruction.results) {
        if (result.reg() == reg) return result.width;
      }
    }
  }
  return 64;
}

}  // namespace

LoopSummariser::LoopSummariser(Executor& executor, Executor::Frame& frame, const Loop& loop, const Waiting& entering,
                               Instance context, bool is_at_start)
    : executor_(executor),
      frame_(frame),
      loop_(loop),
      entering_(entering),
      context_(context),
      is_at_start_(is_at_start),
      others_(std::exchange(frame.waiting, {})) {
  ++executor_.attempts_;
}

LoopSummariser::~LoopSummariser() {
  --executor_.attempts_;
  memory_.release();
  frame_.waiting = std::move(others_);
}

// Back to the start of the loop.
void LoopSummariser::take_back() {
  executor_.undo_to(recorded_);
  memory_.undo_to(memory_mark_);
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
  } catch (const Executor::NotRepeatable&) {
    result = Result::NoLimit;
  } catch (const Declined&) {
    result = Result::NoLimit;
  }
  result == Result::Summarised ? conclude() : take_back();
  return result;
}

// A summary that loses values, or does not show that the loop ends, is the last resort.
LoopSummariser::Result LoopSummariser::search() {
  if (!guess_steps(1)) return Result::Short;
  const Quality quality = attempt();
  if (quality == Quality::Exact) return Result::Summarised;
  if (quality == Quality::NoLimit) return Result::NoLimit;
  const Thresholds& thresholds = executor_.context_.options.thresholds;
  const double allowed =
      executor_.task_->launch != nullptr ? thresholds.unrolled_in_kernel : thresholds.unrolled_on_host;
  if (static_cast<double>(most_) * work_of_iteration_ <= allowed &&
      (last_.is_constant() || most_ <= kMaxUnrolledOpenly))
    return Result::Short;
  if (std::ranges::none_of(slots_, [](const Slot& slot) { return slot.was_known && !slot.step; }))
    return Result::Summarised;
  bool settles = false;
  const unsigned period = find_period(settles);
  if (period > 1 && guess_steps(period) && attempt() >= quality) return Result::Summarised;
  if (settles && is_at_start_) return Result::AfterFirst;
  return guess_steps(1) && attempt() != Quality::NoLimit ? Result::Summarised : Result::NoLimit;
}

Executor::Waiting LoopSummariser::iterate(Waiting path, unsigned count) {
  Instance context = context_;
  for (; count > 0 && path.guard != kNever; --count, context = next_iteration(context))
    path = executor_.run_iteration(frame_, loop_, std::move(path), context);
  words_.guard = path.guard;
  return path;
}

Form LoopSummariser::read(const Slot& slot, const Waiting& path) {
  return slot.cell ? memory_.read(slot.cell->object, {slot.cell->bytes.low}, slot.cell->size(), path.guard)
                   : path.values[slot.carried];
}

Form LoopSummariser::value_of(const Slot& slot, Form counter) {
  if (slot.step) return algebra_.reduce(algebra_.add(slot.first, algebra_.multiply(*slot.step, counter)), slot.width);
  const uint64_t place = slot.cell ? mix(index(slot.cell->object), slot.cell->bytes.low) : slot.carried;
  const uint64_t name = mix(mix(static_cast<uint64_t>(context_), index(executor_.task_->id)), place);
  return words_.opaque(name, slot.range, slot.depends_on | Marks{1} << level_);
}

// Makes room in the guess for these writes. A new slot has yet to get its first value.
void LoopSummariser::add_slots(const std::vector<Footprint>& written) {
  std::set<Footprint> cells;
  for (const Slot& slot : slots_) {
    if (slot.cell) cells.insert(*slot.cell);
  }
  const auto overwrite = [&](const Footprint& write) {
    std::vector<Range>& runs = overwritten_[write.object];
    const auto run =
        std::ranges::find_if(runs, [&](const Range& own) { return own.meets(write.bytes + Range{-1, 1}); });
    run == runs.end() ? runs.push_back(write.bytes) : void(*run = run->hull(write.bytes));
  };
  for (const Footprint& write : written) {
    if (!write.is_cell) overwrite(write);
    if (write.is_cell && cells.insert(write).second) slots_.push_back({.cell = write, .width = 0});
  }
  const Footprint* before = nullptr;
  for (const Footprint& cell : cells) {
    if (before != nullptr && before->object == cell.object && before->bytes.meets(cell.bytes))
      overwrite({cell.object, cell.bytes.hull(before->bytes)});
    if (before == nullptr || before->object != cell.object || cell.bytes.high > before->bytes.high) before = &cell;
  }
  const auto is_overwritten = [&](const Slot& slot) {
    const auto runs = slot.cell ? overwritten_.find(slot.cell->object) : overwritten_.end();
    return runs != overwritten_.end() &&
           std::ranges::any_of(runs->second, [&](const Range& run) { return run.meets(slot.cell->bytes); });
  };
  while (std::ranges::any_of(slots_, is_overwritten)) {
    const auto gone = std::ranges::stable_partition(slots_, std::not_fn(is_overwritten));
    for (const Slot& slot : gone) overwrite(*slot.cell);
    slots_.erase(gone.begin(), gone.end());
  }
}

// From one period that starts where the loop does. False if the loop ends within it.
bool LoopSummariser::guess_steps(unsigned period) {
  take_back();
  period_ = period;
  slots_.clear();
  overwritten_.clear();
  leaves_early_.reset();
  const std::vector<Reg>& carried = (*frame_.function)[loop_.header].carried;
  for (const Reg reg : loop_.state) {
    slots_.push_back({.carried = static_cast<size_t>(std::ranges::find(carried, reg) - carried.begin()),
                      .width = width_of(*frame_.function, loop_, reg)});
  }
  words_.is_guessing = true;
  const Waiting back = iterate(entering_, period);
  if (back.guard == kNever) return false;
  work_of_iteration_ = (executor_.summary_.work - recorded_.work) / repeats_;
  add_slots(memory_.written_since(memory_mark_));
  for (Slot& slot : slots_) slot.step = read(slot, back);
  take_back();
  for (Slot& slot : slots_) {
    if (slot.cell) slot.width = 8 * slot.cell->size();
    slot.first = read(slot, entering_);
    slot.was_known = (algebra_.marks(*slot.step) & kData) == 0;
    slot.step = algebra_.reduce(algebra_.subtract(*slot.step, slot.first), slot.width);
    if (algebra_.range(*slot.step).magnitude() > power_of_two(48) || algebra_.summands(*slot.step).size() > 8)
      slot.step = Form{};
  }
  return true;
}

// One period from the guessed state at counter_.
Executor::Waiting LoopSummariser::run_symbolic(Condition guard) {
  words_.coordinates.push_back(counter_);
  const Level level{++executor_.positions_, counter_};
  executor_.nest_.push_back(level);
  const uint64_t name = mix(static_cast<uint64_t>(context_), index(executor_.task_->id));
  for (const auto& [object, runs] : overwritten_) {
    for (const Range& bytes : runs) memory_.forget(object, bytes, words_.opaque(name, Range::of_any(64), kCoordinates));
  }
  Waiting path = entering_;
  Leap leap{.moment = {executor_.task_->id, context_}, .level = level, .last = last_};
  for (const Slot& slot : slots_) {
    const Form value = value_of(slot, counter_);
    if (slot.cell) {
      const auto offset = static_cast<int64_t>(slot.cell->bytes.low);
      memory_.write(slot.cell->object, offset, slot.cell->size(), value, entering_.guard);
      if (slot.step) leap.cells.push_back({slot.cell->object, offset, static_cast<uint8_t>(slot.cell->size()), value});
    } else {
      path.values[slot.carried] = value;
      const Reg reg = (*frame_.function)[loop_.header].carried[slot.carried];
      if (slot.step) leap.registers.emplace_back(Operand::of(reg, slot.width), value);
    }
  }
  if (executor_.task_->launch == nullptr && !words_.is_guessing) executor_.summary_.leaps.push_back(std::move(leap));
  path.guard = guard;
  return iterate(std::move(path), period_);
}

// Changes the guess wherever the period that has just run contradicts it, and says whether it did.
bool LoopSummariser::weaken(const Waiting& back) {
  bool has_changed = false;
  const Marks own = (Marks{1} << level_) - 1;
  for (Slot& slot : slots_) {
    if (back.guard == kNever) break;
    const Form next = read(slot, back);
    if (slot.step && algebra_.reduce(algebra_.subtract(next, value_of(slot, counter_ + 1)), slot.width) == Form{})
      continue;
    if (slot.step) {
      slot.step.reset();
      slot.range = algebra_.range(slot.first, entering_.guard);
      slot.depends_on = algebra_.marks(slot.first) & own;
      has_changed = true;
    }
    const Range reach = slot.range.hull(algebra_.range(next, back.guard));
    if (slot.range != Range::of_any(slot.width) && reach != slot.range) {
      const bool is_wide = ++slot.widenings > kMaxWidenings || reach.high - reach.low >= power_of_two(slot.width) - 1;
      slot.range = is_wide ? Range::of_any(slot.width) : reach;
      has_changed = true;
    }
    const Marks depends_on = slot.depends_on | (algebra_.marks(next) & own);
    has_changed |= std::exchange(slot.depends_on, depends_on) != depends_on;
  }
  const auto before = overwritten_;
  add_slots(memory_.written_since(memory_mark_));
  has_changed |=
      overwritten_ != before || std::ranges::any_of(slots_, [](const Slot& slot) { return slot.width == 0; });
  if (!has_changed) return false;
  take_back();
  for (Slot& slot : slots_) {
    if (slot.width == 0)
      slot = {.cell = slot.cell, .width = 8 * slot.cell->size(), .first = read(slot, entering_), .step = Form{}};
  }
  return true;
}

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
    const Form step = algebra_.select(algebra_.at_least_zero(limit.step - 1), limit.step, {1});
    const Form count = algebra_.floor(limit.start, step) + 1;
    const Int most =
        floor_of(algebra_.range(limit.start, entering_.guard).high, algebra_.range(limit.step, entering_.guard).low) +
        1;
    const bool is_first = &limit == limits_.data();
    last_ = is_first ? count : least(last_, count);
    most_ = is_first ? most : std::min(most_, most);
  }
  last_ = algebra_.select(algebra_.at_least_zero(last_, entering_.guard), last_, {0});
}

LoopSummariser::Quality LoopSummariser::attempt() {
  const uint64_t lost_writes = executor_.lost_writes_;
  // First with a counter that is taken not to wrap, which shows the limits.
  counter_ = algebra_.coordinate(level_, {0, kTrialIterations}, kTrial);
  Waiting back;
  unsigned round = 0;
  do {
    if (++round > kMaxRounds) return Quality::NoLimit;
    words_.is_guessing = true;
    back = run_symbolic(entering_.guard);
    if (!guess_limits(back.guard)) return Quality::NoLimit;
  } while (weaken(back));
  take_back();
  count_iterations();
  if (most_ < 1 || most_ > power_of_two(66)) return Quality::NoLimit;
  const Form by_limits = last_;

  // A loop within one that is only being guessed may have limits that depend on the trial counter.
  counter_ = algebra_.coordinate(level_, {0, most_}, algebra_.marks(by_limits) & kTrial);
  for (;;) {
    if (++round > 2 * kMaxRounds) return Quality::NoLimit;
    Condition runs = limits_hold(counter_ - 1);
    if (limits_hold({-1}) != kAlways) runs = algebra_.either(runs, !algebra_.at_least_zero(counter_ - 1));
    runs = algebra_.both(entering_.guard, runs);
    if (leaves_early_) {
      const uint64_t name = mix(mix(static_cast<uint64_t>(context_), index(executor_.task_->id)), kLast);
      const Form early = words_.opaque(name, {0, most_}, *leaves_early_);
      runs = algebra_.both(runs, algebra_.at_most(counter_, early));
      last_ = algebra_.select(algebra_.at_most(early, by_limits), early, by_limits);
    }
    executor_.repeats_ = repeats_ * static_cast<double>(most_);
    back = run_symbolic(runs);
    if (weaken(back)) continue;
    const Condition may_repeat = algebra_.both(runs, limits_hold(counter_));
    const auto proves = [&](Condition guard, Condition claim) {
      return was_guessing_ || executor_.decider_.proves(guard, claim, Decider::Effort::Small);
    };
    const Marks decides = algebra_.marks(algebra_.simplify(back.guard, may_repeat));
    if (!leaves_early_ && (decides & kData) == 0 && proves(may_repeat, back.guard)) break;
    const Marks depends_on = decides & ((Marks{1} << level_) - 1);
    if (leaves_early_ && (depends_on & ~*leaves_early_) == 0) break;
    leaves_early_ = leaves_early_.value_or(0) | depends_on;
    take_back();
  }
  const Condition ends = algebra_.both(limits_hold(counter_), algebra_.less(counter_, {most_}));
  if (!was_guessing_ && !executor_.decider_.proves(back.guard, ends)) {
    executor_.doubt(!ends, std::nullopt, loop_.site, "the counter of this loop may wrap round, or miss its limit");
    return Quality::MayGoOn;
  }
  const bool is_lossy = executor_.lost_writes_ != lost_writes ||
                        std::ranges::any_of(slots_, [](const Slot& slot) { return slot.was_known && !slot.step; });
  return is_lossy ? Quality::Lossy : Quality::Exact;
}

// After how many iterations the slots that have no step come back to their first values. `settles` is set if one does
// so only from the second iteration on.
unsigned LoopSummariser::find_period(bool& settles) {
  std::vector<Slot> lost = slots_;
  std::erase_if(lost, [](const Slot& slot) { return slot.step || !slot.was_known; });
  take_back();
  words_.is_guessing = true;
  std::vector<std::vector<Form>> history(lost.size());
  Waiting path = entering_;
  unsigned period = 1;
  for (unsigned done = 0; done <= kMaxPeriod + 1 && path.guard != kNever; ++done) {
    bool is_open = false;
    for (size_t at = 0; at < lost.size(); ++at) {
      std::vector<Form>& values = history[at];
      if (done > 0 && values.empty()) continue;
      values.push_back(algebra_.reduce(read(lost[at], path), lost[at].width));
      const bool repeats =
          done > 0 && values.back() == values[0] && std::ranges::count(values, values[0]) != std::ssize(values);
      if (repeats && std::lcm(period, done) <= kMaxPeriod) period = std::lcm(period, done);
      settles |= done == 2 && values[2] == values[1] && values[0] != values[1];
      if (repeats) values.clear();
      is_open |= !values.empty();
    }
    if (!is_open) break;
    path = iterate(std::move(path), 1);
  }
  return period;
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
  const uint64_t name = mix(mix(static_cast<uint64_t>(context_), index(executor_.task_->id)), kLast - 1);
  for (const auto& [object, runs] : overwritten_) {
    for (const Range& bytes : runs) memory_.forget(object, bytes, words_.opaque(name, Range::of_any(64), kCoordinates));
  }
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

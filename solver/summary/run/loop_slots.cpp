// The guess of the registers and the memory at the start of an iteration.
#include <numeric>

#include "solver/summary/run/loop_summariser.hpp"

namespace gpubmc::summary {
namespace {

constexpr unsigned kMaxPeriod = 16;
constexpr unsigned kPlainWidenings = 1;
constexpr ptrdiff_t kMaxCells = 64;
constexpr ptrdiff_t kCellsAtEnds = 8;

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

// Whether the loop assigns it the result of floating-point arithmetic.
bool is_float(const Function& function, const Loop& loop, Reg reg) {
  std::set<Reg> floats;
  for (size_t at = index(loop.header); at < index(loop.end); ++at) {
    for (const Instruction& instruction : function.blocks[at].body) {
      if (instruction.op == Op::Float && instruction.floating.op >= FloatOp::Add)
        floats.insert(instruction.results[0].reg());
    }
    for (const Edge& edge : function.blocks[at].end.edges) {
      for (const Edge::Move& move : edge.moves) {
        if (move.from.is_register && floats.contains(move.from.reg())) floats.insert(move.to.reg());
      }
    }
  }
  return floats.contains(reg);
}

}  // namespace

Form LoopSummariser::read(const Slot& slot, const Waiting& path) {
  return slot.cell ? memory_.read(slot.cell->object, {slot.cell->bytes.low}, slot.cell->size(), path.guard)
                   : path.values[slot.carried];
}

Form LoopSummariser::value_of(const Slot& slot, Form counter) {
  if (slot.step) return algebra_.reduce(algebra_.add(slot.first, algebra_.multiply(*slot.step, counter)), slot.width);
  const uint64_t place = slot.cell ? mix(index(slot.cell->object), slot.cell->bytes.low) : slot.carried;
  return words_.opaque(mix(name_, place), slot.range, slot.depends_on | Marks{1} << level_);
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
  // Of many cells in one object, those in the middle are an array. A count or a cursor may lie at either end.
  for (auto first = cells.begin(); first != cells.end();) {
    const auto end =
        std::find_if(first, cells.end(), [&](const Footprint& cell) { return cell.object != first->object; });
    if (std::distance(first, end) > kMaxCells)
      overwrite({first->object, std::next(first, kCellsAtEnds)->bytes.hull(std::prev(end, kCellsAtEnds + 1)->bytes)});
    first = end;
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
  uses_.clear();
  thread_awaits_all_ = true;
  const std::vector<Reg>& carried = (*frame_.function)[loop_.header].carried;
  for (const Reg reg : loop_.state) {
    if (executor_.task_->launch != nullptr && !frame_.slice->live[index(reg)]) continue;
    slots_.push_back({.carried = static_cast<size_t>(std::ranges::find(carried, reg) - carried.begin()),
                      .width = width_of(*frame_.function, loop_, reg)});
  }
  words_.is_guessing = true;
  const Waiting back = iterate(entering_, period);
  if (back.guard == kNever) return false;
  is_open_ = back.guard != entering_.guard;
  is_open_on_data_ = (algebra_.marks(algebra_.simplify(back.guard, entering_.guard)) & kData) != 0;
  work_of_iteration_ = (executor_.summary_.work - recorded_.work) / repeats_;
  add_slots(memory_.written_since(memory_mark_));
  for (Slot& slot : slots_) slot.step = read(slot, back);
  take_back();
  for (Slot& slot : slots_) {
    if (slot.cell) slot.width = 8 * slot.cell->size();
    slot.first = read(slot, entering_);
    if (slot.first != *slot.step && executor_.clock_of(slot.first) != nullptr &&
        executor_.clock_of(*slot.step) != nullptr) {
      slot.step.reset();
      slot.awaits = Awaits::All;
      continue;
    }
    slot.was_known = (algebra_.marks(*slot.step) & kData) == 0 &&
                     (slot.cell || !is_float(*frame_.function, loop_, carried[slot.carried]));
    slot.step = algebra_.reduce(algebra_.subtract(*slot.step, slot.first), slot.width);
    if (algebra_.range(*slot.step).magnitude() > power_of_two(48) || algebra_.summands(*slot.step).size() > 8)
      slot.step = Form{};
  }
  return true;
}

// Changes the guess wherever the period that has just run contradicts it, and says whether it did.
bool LoopSummariser::weaken(const Waiting& back) {
  bool has_changed = false;
  const Marks own = (Marks{1} << level_) - 1;
  for (Slot& slot : slots_) {
    if (back.guard == kNever || slot.awaits) continue;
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
      slot.range = widened(slot, reach);
      has_changed = true;
    }
    const Marks depends_on = slot.depends_on | (algebra_.marks(next) & own);
    has_changed |= std::exchange(slot.depends_on, depends_on) != depends_on;
  }
  if (may_start_tasks_ && !words_.is_guessing && back.guard != kNever) has_changed |= weaken_tasks(back);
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

// At first just as far as it must. Then to where other slots start, as the ends of a search do; then in one direction.
Range LoopSummariser::widened(Slot& slot, Range reach) {
  const Range any = Range::of_any(slot.width);
  if (++slot.widenings == kPlainWidenings + 1) {
    for (const Slot& other : slots_) {
      if (other.width == slot.width) reach = reach.hull(algebra_.range(other.first, entering_.guard));
    }
  } else if (slot.widenings == kPlainWidenings + 2) {
    reach = reach.hull(
        {reach.low < slot.range.low ? any.low : reach.low, reach.high > slot.range.high ? any.high : reach.high});
  } else if (slot.widenings > kPlainWidenings) {
    return any;
  }
  return reach.high - reach.low >= any.high - any.low ? any : reach;
}

// An array that the loop fills from end to end holds only what the loop writes to it.
void LoopSummariser::conclude_fills(Condition repeats) {
  std::vector<Executor::Fill>& fills = executor_.fills_;
  std::vector<Executor::Fill> own(fills.begin() + static_cast<ptrdiff_t>(recorded_.fills), fills.end());
  fills.resize(recorded_.fills);
  std::map<ObjectId, Executor::Fill> whole;
  for (const Executor::Fill& fill : own) {
    Executor::Fill& all = whole.try_emplace(fill.object, Executor::Fill{fill.object, fill.contents}).first->second;
    all.contents =
        all.contents && fill.contents && all.contents->element == fill.contents->element
            ? std::optional(Elements{fill.contents->element, all.contents->values.hull(fill.contents->values)})
            : std::nullopt;
    const Form start = algebra_.add(fill.start, counter_, -fill.bytes);
    if (last_.is_constant() && !leaves_early_ && fill.bytes * last_.constant > all.bytes &&
        algebra_.implies(repeats, fill.guard) && (algebra_.marks(start) >> level_ & 1) == 0)
      all = {fill.object, all.contents, start, fill.bytes * last_.constant, entering_.guard};
  }
  for (const auto& [object, fill] : whole) {
    if (memory_.find(object)->is_gone) continue;
    if (executor_.attempts_ > 1) fills.push_back(fill);
    if (fill.contents && fill.bytes > 0 && fill.start.is_constant())
      memory_.fill(object, {fill.start.constant, fill.start.constant + fill.bytes - 1}, *fill.contents,
                   entering_.guard);
  }
}

}  // namespace gpubmc::summary

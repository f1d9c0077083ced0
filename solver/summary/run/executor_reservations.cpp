// The reduction `reservations`. Atomic additions of amounts that are not negative hand out disjoint intervals, in
// whatever order they come, as long as the word does not wrap and nothing else in the launch writes it before the last.
//
// How far the counter gets is guessed, the kernel is run with that range, and the amounts that this run can add must
// stay within it. Then no execution has a first draw that leaves the range.
#include "core/ir/liveness.hpp"
#include "solver/summary/run/executor.hpp"

namespace gpubmc::summary {
namespace {

constexpr unsigned kMaxTraceDepth = 6;

bool is_addition(const Instruction& instruction) {
  return instruction.op == Op::Update && (instruction.update == Update::Add || instruction.update == Update::Inc) &&
         is_atomic(instruction.access.order);
}

template <class Test>
bool comes_from(const Operand& operand, const Definitions& defined, Test test, unsigned depth = 0) {
  return operand.is_register && depth <= kMaxTraceDepth &&
         std::ranges::any_of(defined[operand.bits], [&](const Definition& definition) {
           const auto does_too = [&](const Operand& from) { return comes_from(from, defined, test, depth + 1); };
           if (definition.instruction == nullptr) return does_too(definition.moved);
           return test(*definition.instruction) || (is_pure(definition.instruction->op) &&
                                                    std::ranges::any_of(definition.instruction->operands, does_too));
         });
}

Range bytes_of(Algebra& algebra, const Access& access) {
  return algebra.range(access.offset, access.guard) + Range{0, access.instruction->access_size() - 1};
}

Int largest_count(unsigned size) { return power_of_two(std::min(8 * size, 63U) - 1) - 1; }

}  // namespace

encoder::Slice slice_of(const Code& code, const Options& options) {
  encoder::Refinements refinements;
  const auto is_shared = [](const Instruction& instruction) { return instruction.op == Op::Shared; };
  for (const Function& function : code.functions) {
    const auto adds = [](const CodeBlock& block) { return std::ranges::any_of(block.body, is_addition); };
    if (std::ranges::none_of(function.blocks, adds)) continue;
    const Definitions defined = definitions(function);
    for (const CodeBlock& block : function.blocks) {
      for (const Instruction& store : block.body) {
        if (store.op == Op::Store && comes_from(store.object(), defined, is_shared) &&
            comes_from(store.written(), defined, is_addition))
          refinements.needed_values.insert(store.id);
      }
    }
  }
  return {code, options, refinements};
}

// Gives what the update returns, if that is needed and it draws from a counter.
std::optional<Form> Executor::draw(Frame& frame, const Instruction& update, ObjectId id, Form offset) {
  if (!is_addition(update) || !offset.is_constant() || task_->agent != AgentKind::None ||
      task_->without_counters.contains(id) || !context_.options.uses(Reduction::Reservations) ||
      (update.written().is_register && !slice_.keeps_value(update)))
    return std::nullopt;
  const Counter counter{id, static_cast<int64_t>(offset.constant), static_cast<uint8_t>(update.access_size())};
  std::optional<Form> first;
  if (needs_result(update)) {
    const Condition is_launched = task_->launch->guard;
    const Range start = algebra_.range(memory_.read(id, offset, counter.size, is_launched), is_launched);
    if (start.low < 0 || start.high >= largest_count(counter.size)) return std::nullopt;
    task_->effects.counter_versions[id] = memory_.version(id);
    // The first guess leaves room for what the kernel adds to a draw.
    const Int far = start.high + (largest_count(counter.size) - start.high) / 2;
    const Guess& guess = task_->counters.try_emplace(counter, Guess{start, far}).first->second;
    first = fresh(frame, update, {start.low, guess.end});
  }
  if (!words_.is_guessing) {
    const Step& made = task_->launch->accesses.back();
    const Form operand = value(frame, update.written());
    Draw& draw = task_->launch->draws.emplace_back(Draw{made, counter, {1}, first.value_or(Form{})});
    if (update.update == Update::Add) {
      draw.amount = words_.as_signed(operand, 8 * counter.size);
    } else {
      draw.wraps_at = algebra_.range(words_.as_unsigned(operand, 8 * counter.size), guard_).low;
    }
  }
  return first;
}

// The most that it can hold in the end. None unless it is a counter.
std::optional<Int> Executor::end_of(const Counter& counter, const Guess& guess) {
  const Launch& launch = *task_->launch;
  const Int largest = largest_count(counter.size);
  const auto capped = [&](Int a, Int b) {
    return std::min(std::min(a, largest + 1) * std::min(b, largest + 1), largest + 1);
  };
  Int added = 0;  // but for the draws that stay below their limits
  Int passed = guess.start.high;
  Int wraps_at = largest;
  bool is_exhausted_at_end = true;  // it gets that far only when every draw that can be made has been
  for (const Draw& draw : launch.draws) {
    if (draw.counter != counter) continue;
    const Range amounts = algebra_.range(draw.amount, draw.guard);
    if (amounts.low < 0) return std::nullopt;
    is_exhausted_at_end &= amounts.high > 0 && !draw.limit;
    wraps_at = std::min(wraps_at, draw.wraps_at.value_or(largest));
    Int count = 0;
    for (Int rank = 0; rank < launch.grid.threads.volume(); ++rank)
      count += in_thread({rank})(draw.guard) != kNever ? 1 : 0;
    for (const Form axis : launch.block_index) count = capped(count, algebra_.range(axis).high + 1);
    for (const Level& level : std::span(draw.nest).first(draw.nest.size() - (draw.limit ? 1 : 0)))
      count = capped(count, algebra_.range(level.counter).high + 1);
    added += capped(count, amounts.high);
    if (draw.limit) passed = std::max(passed, *draw.limit + amounts.high);
  }
  const Int end = passed + added;
  if (end > largest || wraps_at < end - (is_exhausted_at_end ? 1 : 0)) return std::nullopt;
  const Range bytes{counter.offset, counter.offset + counter.size - 1};
  for (const Access& access : launch.accesses) {
    if (access.object != counter.object || only_reads(access.instruction->op) ||
        !bytes_of(algebra_, access).meets(bytes))
      continue;
    const auto draw = std::ranges::find(launch.draws, access.position, &Draw::position);
    if ((draw == launch.draws.end() || draw->counter != counter) &&
        !(is_exhausted_at_end && follows_last_draw(access, counter, end)))
      return std::nullopt;
  }
  return end;
}

// As a reset for the next launch does. Coherence then puts the write after all draws.
bool Executor::follows_last_draw(const Access& write, const Counter& counter, Int end) {
  if (write.group || write.is_unordered || write.by_any_lane) return false;
  Condition has_drawn_last = kNever;
  for (const Draw& draw : task_->launch->draws) {
    if (draw.counter != counter || draw.first.is_constant() || !draw.nest.empty() || draw.position > write.position)
      continue;
    const Condition is_last = algebra_.at_most({end}, algebra_.add(draw.first, draw.amount));
    has_drawn_last = algebra_.either(has_drawn_last, algebra_.both(draw.guard, is_last));
  }
  return has_drawn_last != kNever && decider_.proves(write.guard, has_drawn_last, Decider::Effort::Small);
}

// Says whether the kernel has to run again.
bool Executor::revise_counters() {
  if (task_->is_guess) return false;
  bool has_changed = false;
  for (auto& [counter, guess] : task_->counters) {
    const std::optional<Int> end = end_of(counter, guess);
    if (end && *end <= guess.end && !guess.is_first) continue;
    if (end && guess.is_first) {
      guess = {guess.start, *end, false};
    } else {
      task_->without_counters.insert(counter.object);
    }
    has_changed = true;
  }
  std::erase_if(task_->counters,
                [&](const auto& entry) { return task_->without_counters.contains(entry.first.object); });
  std::erase_if(task_->launch->draws, [](const Draw& draw) { return draw.first.is_constant(); });
  return has_changed;
}

// Says whether the kernel has to run again, since a loop writes what was passed into it.
bool Executor::revise_passed_values() {
  const std::vector<Access>& accesses = task_->launch->accesses;
  const size_t known = task_->rewritten_in_loops.size();
  for (const Access& load : accesses) {
    const auto rewrites = [&](const Access& access) {
      return access.object == load.object && !only_reads(access.instruction->op) &&
             std::ranges::count(access.nest, load.passed_into, &Level::loop) != 0 &&
             bytes_of(algebra_, access).meets(bytes_of(algebra_, load));
    };
    if (load.passed_into && std::ranges::any_of(accesses, rewrites)) task_->rewritten_in_loops.insert(load.object);
  }
  return task_->rewritten_in_loops.size() > known;
}

// What one thread has stored for its block, in this iteration or before the loop. Barriers order accesses only as the
// program does, so a load that has no race reads the last store before it.
std::optional<Form> Executor::passed_on(const Instruction& load, ObjectId id, Form offset) {
  if (words_.is_guessing || task_->counters.empty() || !offset.is_constant() || task_->shows_own_address)
    return std::nullopt;
  Launch& launch = *task_->launch;
  const Range bytes = Range{0, load.access_size() - 1} + Range{offset.constant, offset.constant};
  const auto last = std::find_if(launch.accesses.rbegin(), launch.accesses.rend(), [&](const Access& access) {
    return access.object == id && !only_reads(access.instruction->op) &&
           (access.group ||
            (algebra_.range(access.offset) + Range{0, access.instruction->access_size() - 1}).meets(bytes));
  });
  if (last == launch.accesses.rend() || !last->offered || last->offset != offset ||
      last->instruction->access_size() != load.access_size() || !launch.waits.empty())
    return std::nullopt;
  const auto [left, entered] = std::ranges::mismatch(last->nest, nest_);
  if (left != last->nest.end() || (entered != nest_.end() && task_->rewritten_in_loops.contains(id)))
    return std::nullopt;
  if (entered != nest_.end()) launch.accesses.back().passed_into = entered->loop;
  for (Int rank = 0; rank < launch.grid.threads.volume(); ++rank) {
    Substitution of_writer = in_thread({rank});
    if (const Condition stores = of_writer(last->guard); stores != kNever)
      return decider_.proves(guard_, stores, Decider::Effort::Small) ? std::optional(of_writer(*last->offered))
                                                                     : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace gpubmc::summary

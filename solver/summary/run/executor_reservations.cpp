// The reduction `reservations`. Atomic additions of amounts that are not negative hand out disjoint intervals, in
// whatever order they come, as long as the word does not wrap and nothing else in the launch writes it.
//
// How far the counter gets is guessed, the kernel is run with that range, and the amounts that this run can add must
// stay within it. Then no execution has a first draw that leaves the range.
#include "core/ir/liveness.hpp"
#include "solver/summary/run/executor.hpp"

namespace gpubmc::summary {
namespace {

constexpr unsigned kMaxTraceDepth = 6;

bool is_addition(const Instruction& instruction) {
  return instruction.op == Op::Update && instruction.update == Update::Add && is_atomic(instruction.access.order);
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
    task_->launch->draws.push_back(
        {made, counter, words_.as_signed(value(frame, update.written()), 8 * counter.size), first.value_or(Form{})});
  }
  return first;
}

// The most that it can hold in the end. None unless it is a counter.
std::optional<Int> Executor::end_of(const Counter& counter, const Guess& guess) {
  const Launch& launch = *task_->launch;
  const Range bytes{counter.offset, counter.offset + counter.size - 1};
  for (const Access& access : launch.accesses) {
    if (access.object != counter.object || only_reads(access.instruction->op)) continue;
    const auto draw = std::ranges::find(launch.draws, access.position, &Draw::position);
    if ((algebra_.range(access.offset, access.guard) + Range{0, access.instruction->access_size() - 1}).meets(bytes) &&
        (draw == launch.draws.end() || draw->counter != counter))
      return std::nullopt;
  }
  const Int largest = largest_count(counter.size);
  const auto capped = [&](Int a, Int b) {
    return std::min(std::min(a, largest + 1) * std::min(b, largest + 1), largest + 1);
  };
  Int added = 0;  // but for the draws that stay below their limits
  Int passed = guess.start.high;
  for (const Draw& draw : launch.draws) {
    if (draw.counter != counter) continue;
    const Range amounts = algebra_.range(draw.amount, draw.guard);
    if (amounts.low < 0) return std::nullopt;
    Int count = 0;
    for (Int rank = 0; rank < launch.grid.threads.volume(); ++rank)
      count += in_thread({rank})(draw.guard) != kNever ? 1 : 0;
    for (const Form axis : launch.block_index) count = capped(count, algebra_.range(axis).high + 1);
    for (const Level& level : std::span(draw.nest).first(draw.nest.size() - (draw.limit ? 1 : 0)))
      count = capped(count, algebra_.range(level.counter).high + 1);
    added += capped(count, amounts.high);
    if (draw.limit) passed = std::max(passed, *draw.limit + amounts.high);
  }
  return passed + added <= largest ? std::optional(passed + added) : std::nullopt;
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

// What one thread has stored for its block, in this iteration. Barriers order accesses only as the program does, so a
// load that has no race reads the last store before it.
std::optional<Form> Executor::passed_on(const Instruction& load, ObjectId id, Form offset) {
  if (words_.is_guessing || task_->counters.empty() || !offset.is_constant() || task_->shows_own_address)
    return std::nullopt;
  const Launch& launch = *task_->launch;
  const Range bytes = Range{0, load.access_size() - 1} + Range{offset.constant, offset.constant};
  const auto last = std::find_if(launch.accesses.rbegin(), launch.accesses.rend(), [&](const Access& access) {
    return access.object == id && !only_reads(access.instruction->op) &&
           (access.group ||
            (algebra_.range(access.offset) + Range{0, access.instruction->access_size() - 1}).meets(bytes));
  });
  if (last == launch.accesses.rend() || !last->offered || last->offset != offset || last->nest != nest_ ||
      last->instruction->access_size() != load.access_size() || !launch.waits.empty())
    return std::nullopt;
  for (Int rank = 0; rank < launch.grid.threads.volume(); ++rank) {
    Substitution of_writer = in_thread({rank});
    if (const Condition stores = of_writer(last->guard); stores != kNever)
      return decider_.proves(guard_, stores, Decider::Effort::Small) ? std::optional(of_writer(*last->offered))
                                                                     : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace gpubmc::summary

// Allocations and accesses: where they may fault, what they read, and what is recorded of them.
#include "solver/summary/run/executor.hpp"

namespace gpubmc::summary {
namespace {

void widen(std::optional<Range>& hull, const Range& bytes) { hull = hull ? hull->hull(bytes) : bytes; }

}  // namespace

void Executor::allocate(Frame& frame, const Instruction& instruction) {
  const bool is_on_device = task_->launch != nullptr;
  if (is_on_device && instruction.storage != Storage::Stack)
    return give_up(instruction.site, "a kernel allocates memory");
  const ObjectId id = registry_.allocation({task_->id, instance_of(frame.context, instruction.id)});
  last_object_ = std::max(last_object_, id);
  const bool is_input = !is_on_device && attempts_ == 0;
  memory_.allocate(id, allocation_info(instruction, 0, task_->grid, task_->id),
                   words_.as_unsigned(value(frame, instruction.operands[0]), 64),
                   is_input ? Form{} : fresh(frame, instruction, Range::of_any(64)));
  frame.registers[instruction.results[0].bits] = {index(id)};
}

// A chain passes to a task on all of its paths or on none, and not within a summarised loop.
void Executor::take_chain(Task& task, const Clock& knows, Condition guard) {
  if (!task.turn.chain) order_.begin(task.turn, guard == task.guard && attempts_ == 0 ? knows : Clock{});
}

void Executor::use(Task& task, const Clock& knows, ObjectId id, const Range& bytes, bool writes, SiteId site) {
  if (words_.is_guessing) return;
  take_chain(task, knows, guard_);
  if (const std::optional<SiteId> rival = order_.touch(task.turn, knows, id, bytes, writes, site))
    doubt(kAlways, std::nullopt, site, "no start or join orders this with " + code_.source.where(*rival));
}

// False if it always faults.
bool Executor::check_access(const Instruction& instruction, ObjectId id, Form offset) {
  const auto fault = [&](Condition condition, const char* what) {
    if (condition != kNever) doubt(condition, FindingKind::InvalidAccess, instruction.site, what);
  };
  const Memory::Object* object = memory_.find(id);
  if (object != nullptr && object->is_gone) {
    doubt(kAlways, std::nullopt, instruction.site, "this was allocated in an iteration of a loop");
    return false;
  }
  if (object_fault(id, object != nullptr ? &object->info : nullptr, instruction, task_->grid, task_->id) !=
      Fault::None) {
    fault(kAlways, "the pointer may be invalid");
    return false;
  }
  if (words_.is_guessing) return true;
  fault(object->freed, "the memory may have been freed");
  const Form end = offset + instruction.access_size();
  if (object->size) {
    const Condition is_past_start = algebra_.at_least_zero(offset, guard_);
    fault(!algebra_.both(is_past_start, algebra_.at_least_zero(algebra_.subtract(*object->size, end), guard_)),
          "the access may be out of bounds");
  } else if (instruction.access.alignment < instruction.access_size()) {
    doubt(algebra_.at_least_zero(end - power_of_two(63) - 1), std::nullopt, instruction.site,
          "the access may straddle the last offset");
  }
  fault(algebra_.at_least_zero(algebra_.modulo(offset, {instruction.access.alignment}) - 1, guard_),
        "the access may be misaligned");
  return true;
}

void Executor::access(Frame& frame, const Instruction& instruction) {
  const Form pointer = value(frame, instruction.object());
  Form result;
  if (pointer.is_constant()) {
    result = access_object(frame, instruction, make_id<ObjectId>(pointer.constant));
  } else {
    const auto targets = words_.cases(pointer);
    if (targets.empty()) {
      doubt(kAlways, std::nullopt, instruction.site, "the object that this pointer belongs to is not known");
      result = fresh(frame, instruction, Range::of_any(8 * instruction.access_size()));
    }
    const Condition guard = guard_;
    for (const auto& [condition, id] : targets) {
      guard_ = algebra_.both(guard, condition);
      const Form own = access_object(frame, instruction, make_id<ObjectId>(id));
      result = id == targets[0].second ? own : algebra_.select(condition, own, result);
    }
    guard_ = guard;
  }
  if (instruction.op == Op::CompareExchange) {
    const Form succeeds =
        words_.bit(words_.compare(Op::Eq, instruction.expected().width, result, value(frame, instruction.expected())));
    const Form outcome = instruction.access.weak ? fresh(frame, instruction, {0, 1}) : succeeds;
    if (task_->launch != nullptr && !nest_.empty() && !words_.is_guessing) {
      task_->exchanges.push_back({&instruction, nest_.back().loop, guard_,
                                  algebra_.marks(pointer) | algebra_.marks(value(frame, instruction.offset())),
                                  value(frame, instruction.expected()), result, words_.truth(outcome)});
    }
    frame.registers[instruction.results[1].bits] = outcome;
  }
  if (instruction.op != Op::Store) frame.registers[instruction.results[0].bits] = result;
}

// Gives the value that it reads.
Form Executor::access_object(Frame& frame, const Instruction& instruction, ObjectId id) {
  const Form offset = words_.as_signed(value(frame, instruction.offset()), 64);
  const unsigned size = instruction.access_size();
  if (!check_access(instruction, id, offset)) {
    if (guard_ == kAlways && attempts_ == 0 && task_->launch == nullptr) guard_ = kNever;
    return fresh(frame, instruction, Range::of_any(8 * size));
  }
  const Range bytes = algebra_.range(offset, guard_) + Range{0, size - 1};
  const ObjectInfo& object = memory_.find(id)->info;
  const bool writes = !only_reads(instruction.op);
  if (task_->agent != AgentKind::None && object.storage == Storage::Stack && object.owner != kNone<ThreadId>)
    doubt(kAlways, std::nullopt, instruction.site, "an agent uses the stack");
  if (instruction.access.barrier_use != BarrierUse::None)
    doubt(kAlways, std::nullopt, instruction.site, "a split barrier has no summary");
  hand_over(instruction, id, offset);
  if (task_->launch == nullptr) {
    if (object.storage != Storage::Constant) use(*task_, knows_, id, bytes, writes, instruction.site);
  } else if (object.owner == kNone<ThreadId> || object.storage == Storage::Shared) {
    return access_by_grid(frame, instruction, id, offset, bytes);
  }
  const uint64_t losses = memory_.losses;
  const bool reads = instruction.op != Op::Store && (writes || needs_result(instruction));
  const Form old = reads ? memory_.read(id, offset, size, guard_) : Form{};
  if (slice_.needs_result(instruction)) needed_losses_ += memory_.losses - losses;
  if (!writes) return old;
  const Form operand = updated(frame, instruction, old);
  const bool is_element = instruction.access.alignment >= size || algebra_.modulo(offset, {size}) == Form{};
  if (attempts_ > 0 && task_->launch == nullptr && !words_.is_guessing)
    fills_.push_back({id, is_element ? std::optional(Elements{size, algebra_.range(operand, guard_)}) : std::nullopt,
                      offset, size, guard_});
  if (offset.is_constant()) {
    memory_.write(id, offset.constant, size, operand, guard_);
  } else {
    if ((algebra_.marks(operand) & kData) == 0) {
      ++memory_.losses;
      if (slice_.keeps_value(instruction) && instruction.written().is_register) ++needed_losses_;
    }
    memory_.forget(id, bytes, fresh(frame, instruction, Range::of_any(64)));
  }
  return old;
}

// What the location holds afterwards, given that no other thread comes between.
Form Executor::updated(const Frame& frame, const Instruction& instruction, Form old) {
  const Form operand = value(frame, instruction.written());
  const unsigned width = instruction.written().width;
  if (task_->launch != nullptr && instruction.written().is_register && !slice_.keeps_value(instruction))
    return words_.opaque(mix(fresh(frame, instruction, {0, 1}).hash(), 1), Range::of_any(width), kCoordinates);
  if (instruction.op == Op::CompareExchange && !instruction.access.weak)
    return algebra_.select(words_.compare(Op::Eq, width, old, value(frame, instruction.expected())), operand, old);
  if (instruction.op == Op::Store || (instruction.op == Op::Update && instruction.update == Update::Exchange))
    return operand;
  if (instruction.op == Op::Update && (instruction.update == Update::Add || instruction.update == Update::Sub))
    return algebra_.reduce(algebra_.add(old, operand, instruction.update == Update::Add ? 1 : -1), width);
  return words_.opaque(mix(fresh(frame, instruction, {0, 1}).hash(), old.hash()), Range::of_any(width), kCoordinates);
}

// An object that the launch does not write holds what it did before. From any other, two threads of a block that make
// one instance of a plain load at one address get the same value, or else one of them has a race.
Form Executor::access_by_grid(Frame& frame, const Instruction& instruction, ObjectId id, Form offset,
                              const Range& bytes) {
  const ObjectInfo& object = memory_.find(id)->info;
  const bool writes = !only_reads(instruction.op);
  const bool is_shared = object.storage == Storage::Shared;
  // The runtime passes a matrix between its lanes and their agent in a variable of its own.
  const bool is_staged = task_->agent == AgentKind::Matrix && is_shared && !object.unknown_contents;
  // Where races are no reason to stop, no value in global memory is taken on trust.
  const bool may_race = !is_shared && context_.options.goes_past_races();
  const bool is_shared_alike = !is_atomic(instruction.access.order) && !may_race;
  if (!words_.is_guessing && !is_staged) {
    std::optional<Form> stored;
    if (instruction.access.allows_equal && task_->agent == AgentKind::None)
      stored =
          task_->shows_own_address ? fresh(frame, instruction, Range::of_any(64)) : value(frame, instruction.written());
    task_->launch->accesses.push_back({step(instruction), id, space_of(object.storage), offset, stored, task_->group,
                                       task_->agent == AgentKind::Matrix && instruction.access.by_any_lane});
    Access& access = task_->launch->accesses.back();
    access.is_unordered = task_->agent != AgentKind::None && task_->agent != AgentKind::Matrix && !task_->group;
    access.relies_on_order = !writes && is_shared_alike && needs_result(instruction);
    if (is_shared && instruction.op == Op::Store && task_->agent == AgentKind::None && !task_->counters.empty() &&
        slice_.keeps_value(instruction) && !is_atomic(instruction.access.order) && !instruction.access.allows_equal)
      access.offered = value(frame, instruction.written());
  }
  if (!is_shared && words_.is_guessing == task_->is_guess) {
    Use& use = task_->effects.uses[id];
    widen(writes ? use.written : use.read, bytes);
    if (writes || !use.written) use.site = instruction.site;
  }
  if (writes) task_->written.insert(id);
  if (const std::optional<Form> first = is_shared ? std::nullopt : draw(frame, instruction, id, offset)) return *first;
  if (instruction.op == Op::Store || !needs_result(instruction)) return {};
  const unsigned size = instruction.access_size();
  const Range any = Range::of_any(8 * size);
  if (!is_shared && !task_->written.contains(id)) {
    const uint64_t version = task_->effects.versions[id] = memory_.version(id);
    // Unknown values are kept apart from the host's, since the proof may serve for later launches.
    if (version != Memory::kOverwritten) return memory_.read(id, offset, size, guard_);
    return algebra_.leaf(Atom::Kind::Opaque, uint64_t{index(id)} << 8 | size, any, {offset}, kData | kApproximate);
  }
  if (!is_shared_alike) return fresh(frame, instruction, any);
  if (const std::optional<Form> stored = is_shared ? passed_on(instruction, id, offset) : std::nullopt) return *stored;
  return algebra_.leaf(Atom::Kind::Opaque, index(id), any,
                       {offset, fresh(frame, instruction, Range::of_any(64), ~kOfThread)});
}

void Executor::free(Frame& frame, const Instruction& instruction) {
  const auto targets = words_.cases(value(frame, instruction.object()));
  if (task_->launch != nullptr || targets.empty()) return give_up(instruction.site, "what this frees is not known");
  const auto fault = [&](Condition condition) {
    doubt(condition, FindingKind::InvalidAccess, instruction.site, "this may free what it must not");
  };
  fault(!algebra_.is_zero(words_.as_signed(value(frame, instruction.offset()), 64), guard_));
  for (const auto& [condition, number] : targets) {
    if (number == 0) continue;
    const auto id = make_id<ObjectId>(number);
    const Memory::Object* object = memory_.find(id);
    if (free_fault(object != nullptr ? &object->info : nullptr, instruction, task_->grid) != Fault::None) {
      fault(condition);
      continue;
    }
    // An iteration may free only what it has allocated itself.
    if (object->is_gone) return give_up(instruction.site, "this was allocated in an iteration of a loop");
    if (!memory_.is_newer_than_marks(id)) throw NotRepeatable{};
    fault(algebra_.both(condition, object->freed));
    use(*task_, knows_, id, Range::of_signed(66), true, instruction.site);
    memory_.free(id, algebra_.both(guard_, condition));
  }
}

}  // namespace gpubmc::summary

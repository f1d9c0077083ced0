// What the threads of a block do together or leave to agents: barriers, votes, shuffles, copies and matrix accesses.
#include "solver/summary/run/executor.hpp"
#include "solver/summary/run/restorer.hpp"

namespace gpubmc::summary {

// What turns a thread's values into those of this lane of its warp.
Substitution Executor::in_lane(Form lane) {
  return in_thread(
      algebra_.add(lane, algebra_.floor(task_->launch->rank(algebra_), {code_.warp_size}), code_.warp_size));
}

Substitution Executor::in_thread(Form rank) {
  const Launch& launch = *task_->launch;
  Substitution substitution(algebra_);
  for (unsigned axis = 0; axis < 3; ++axis)
    substitution.set(launch.thread_index[axis], launch.index_of(algebra_, rank, axis));
  return substitution;
}

// Whether every lane of the warp exists and is on the current path.
bool Executor::is_whole_warp() {
  if (task_->grid.threads.volume() % code_.warp_size != 0) return false;
  if ((algebra_.marks(guard_) & kOfThread) == 0 || words_.is_guessing) return true;
  const Form any_lane = algebra_.leaf(Atom::Kind::Opaque, 0, {0, code_.warp_size - 1});
  return decider_.proves(guard_, in_lane(any_lane)(guard_), Decider::Effort::Small);
}

void Executor::meet_others(Frame& frame, const Instruction& instruction) {
  const bool is_of_warp = instruction.participants == Participants::Warp;
  const auto is_known = [&](const Operand& name) { return constant(frame, name).has_value(); };
  if (pipeline() != nullptr && instruction.participants == Participants::Counted && instruction.results.empty()) return;
  if (task_->launch == nullptr || instruction.participants == Participants::Counted ||
      !std::ranges::all_of(instruction.steering().subspan(is_of_warp ? 1 : 0), is_known))
    return give_up(instruction.site, "this is not a barrier of one block or one warp");
  const Form mask = is_of_warp ? words_.as_unsigned(value(frame, instruction.operands[0]), 64) : Form{};
  if (!words_.is_guessing) task_->launch->barriers.push_back({step(instruction), mask});
  if (instruction.results.empty() || !needs_result(instruction)) return;
  const unsigned width = instruction.results[0].width;
  Form& result = frame.registers[instruction.results[0].bits];
  if (instruction.exchange == Exchange::Shuffle && is_of_warp) {
    result = shuffled(frame, instruction, mask);
  } else if (instruction.exchange == Exchange::Ballot && is_of_warp && constant(frame, instruction.offered()) &&
             mask.is_constant() && is_whole_warp()) {
    result = {constant(frame, instruction.offered()) == 0 ? 0 : mask.constant & mask_of(code_.warp_size)};
    task_->launch->follows_shuffles = true;
  } else if (const std::optional<Form> vote = lone_vote(frame, instruction)) {
    result = *vote;
  } else if (instruction.exchange == Exchange::Count || instruction.exchange == Exchange::Ballot) {
    // All members get the same.
    const Int most = instruction.exchange == Exchange::Count ? Int{task_->grid.threads.volume()}
                                                             : Int{mask_of(is_of_warp ? code_.warp_size : 64)};
    const Form warp = is_of_warp ? algebra_.floor(task_->launch->rank(algebra_), {code_.warp_size}) : Form{};
    result = algebra_.leaf(Atom::Kind::Opaque, 0, {0, most},
                           {warp, mask, fresh(frame, instruction, Range::of_any(64), ~kOfThread)});
    if (instruction.exchange == Exchange::Ballot && is_of_warp && !words_.is_guessing)
      note_own_vote(frame, instruction, result);
  } else {
    result = fresh(frame, instruction, Range::of_any(width));
  }
}

// A block's count of votes, if only one thread can vote for: the one that has drawn from a counter, for instance.
std::optional<Form> Executor::lone_vote(const Frame& frame, const Instruction& count) {
  if (count.exchange != Exchange::Count || count.participants != Participants::Block || words_.is_guessing ||
      task_->counters.empty() || task_->shows_own_address || task_->shows_stack_address)
    return std::nullopt;
  const Condition is_for =
      algebra_.both(guard_, words_.compare(Op::Ne, count.offered().width, value(frame, count.offered()), {}));
  Condition only = kNever;
  for (Int rank = 0; rank < task_->grid.threads.volume(); ++rank) {
    const Condition own = in_thread({rank})(is_for);
    if (own == kNever) continue;
    if (only != kNever) return std::nullopt;
    only = own;
  }
  return words_.bit(only);
}

void Executor::note_own_vote(const Frame& frame, const Instruction& ballot, Form votes) {
  const Form lane = algebra_.modulo(task_->launch->rank(algebra_), {code_.warp_size});
  const Condition is_for = words_.compare(Op::Ne, ballot.offered().width, value(frame, ballot.offered()), {});
  task_->launch->facts.push_back(
      algebra_.either(!guard_, algebra_.choose(words_.has_bit(votes, lane), is_for, !is_for)));
}

// What the thread in the source lane offers, if it is there.
Form Executor::shuffled(Frame& frame, const Instruction& instruction, Form mask) {
  Launch& launch = *task_->launch;
  const Form any = fresh(frame, instruction, Range::of_any(instruction.results[0].width));
  const Form offered = value(frame, instruction.offered());
  const Form lane = words_.as_unsigned(value(frame, instruction.lane()), instruction.lane().width);
  const bool is_broadcast = (algebra_.marks(lane) & kOfThread) == 0;
  if (task_->shows_stack_address || ((algebra_.marks(offered) & kData) != 0 && !is_broadcast) ||
      instruction.offered().width < instruction.results[0].width)
    return any;
  launch.follows_shuffles |= (algebra_.marks(offered) & kApproximate) == 0;

  const Form source = algebra_.add(lane, algebra_.floor(launch.rank(algebra_), {code_.warp_size}), code_.warp_size);
  Substitution of_source = in_lane(lane);
  Condition is_there =
      algebra_.both(algebra_.less(lane, {code_.warp_size}), algebra_.less(source, {launch.grid.threads.volume()}));
  is_there = algebra_.both(algebra_.both(is_there, words_.has_bit(mask, lane)), of_source(guard_));
  if (!words_.is_guessing && !decider_.proves(guard_, is_there, Decider::Effort::Small))
    return algebra_.select(algebra_.simplify(is_there, guard_), of_source(offered), any);
  return of_source(offered);
}

// The function runs here. A copy's accesses are marked as not yet made. Every lane waits for a matrix access at once,
// and any may be the one that makes it, so it counts as made by each.
void Executor::issue(Frame& frame, const Instruction& instruction) {
  const FunctionId function = code_.function_at(constant(frame, instruction.operands[0]).value_or(0));
  const bool is_copy = instruction.agent == AgentKind::Copy;
  const bool is_matrix = instruction.agent == AgentKind::Matrix;
  if (task_->launch == nullptr || function == kNone<FunctionId> || (!is_copy && !is_matrix && pipeline() == nullptr))
    return give_up(instruction.site, "this asynchronous operation has no summary");
  std::vector<Form> arguments = passed(frame, instruction.arguments(), code_[function].parameters);
  const Restorer agent(task_->agent, instruction.agent);
  const Restorer group(task_->group, is_copy ? std::optional(commits()) : std::nullopt);
  const Restorer guard(guard_, guard_);
  if (is_matrix) {
    Substitution of_issuer = in_lane({0});
    guard_ = of_issuer(guard_);
    for (Form& argument : arguments) argument = of_issuer(argument);
    task_->launch->follows_shuffles = true;
  }
  run_function(function, arguments, instance_of(frame.context, instruction.id));
}

// Of copies. It is kept in memory, where merges and loops look after it.
Form Executor::commits() { return words_.as_signed(memory_.read(task_->commits, {0}, sizeof(uint64_t), guard_), 64); }

void Executor::commit_or_await(Frame& frame, const Instruction& instruction) {
  if (task_->launch == nullptr) return give_up(instruction.site, "this asynchronous operation has no summary");
  if (instruction.queue != Queue::Copies) return;
  if (instruction.op == Op::Commit) return memory_.write(task_->commits, 0, sizeof(uint64_t), commits() + 1, guard_);
  const std::optional<uint64_t> pending = constant(frame, instruction.operands[0]);
  if (pending && !words_.is_guessing)
    task_->launch->waits.push_back({step(instruction), commits(), static_cast<uint32_t>(*pending)});
}

}  // namespace gpubmc::summary

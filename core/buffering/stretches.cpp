#include "core/buffering/stretches.hpp"

#include <algorithm>
#include <tuple>

namespace gpubmc {
namespace {

// What holds on all paths from the read to a point.
struct State {
  bool is_dependent = false;  // a branch or an address has depended on the read
  std::set<Reg> derived;      // from the read; it says nothing once `is_dependent`
  bool is_own_thread = true;
  bool covers_block = false;  // the paths stand for every thread of a block, since those have met
  bool is_ordered = true;
  bool has_acquired = false;
  std::optional<Scope> released;  // by the widest fence that the thread has passed since the read
  std::optional<Scope> passed_on;
  // The locations that the thread has released since it acquired, or at least since the read, each with the scope.
  std::set<std::tuple<Target, Scope, bool>> sequences;

  bool operator==(const State&) const = default;
  bool derives(const Operand& operand) const { return operand.is_register && derived.contains(operand.reg()); }
  bool derives(std::span<const Operand> operands) const {
    return std::ranges::any_of(operands, [&](const Operand& operand) { return derives(operand); });
  }
  void assign(const Operand& reg, bool is_derived) {
    if (is_derived) derived.insert(reg.reg());
    if (!is_derived) derived.erase(reg.reg());
  }

  State without_registers() const {
    State bare = *this;
    bare.derived.clear();
    return bare;
  }
  State in_another_thread(bool orders) const {
    return {.is_dependent = is_dependent,
            .is_own_thread = false,
            .is_ordered = is_ordered && orders,
            .has_acquired = has_acquired};
  }

  void meet(const State& other) {
    if (is_dependent) derived = other.derived;
    if (!other.is_dependent) std::erase_if(derived, [&](Reg reg) { return !other.derived.contains(reg); });
    is_dependent = is_dependent && other.is_dependent;
    if (is_dependent) derived.clear();
    is_own_thread = is_own_thread && other.is_own_thread;
    covers_block = covers_block && other.covers_block;
    is_ordered = is_ordered && other.is_ordered;
    has_acquired = has_acquired && other.has_acquired;
    released = std::min(released, other.released);
    passed_on = std::min(passed_on, other.passed_on);
    std::erase_if(sequences, [&](const auto& sequence) { return !other.sequences.contains(sequence); });
  }
};

Scope widest(Scope scope) { return scope == Scope::Ambient ? Scope::System : scope; }

bool acquires_itself(const Instruction& read) {
  const AccessMode& mode = read.access;
  return acquires(mode.order) && !mode.is_reduction && !mode.stays_in_space &&
         (read.op != Op::CompareExchange || acquires(mode.failure_order));
}

Point after(Point point) { return {point.function, point.block, point.at + 1}; }

}  // namespace

class Stretches::Walk {
 public:
  Walk(const Stretches& whole, Point start) : whole_(whole), read_(whole[start]) {
    State state{.is_dependent = whole.targets_.is_of_barrier(start.function, read_),
                .has_acquired = acquires_itself(read_)};
    for (const Operand& result : read_.results) state.assign(result, true);
    may_acquire_ = acquires(read_.access.order) || acquires(read_.access.failure_order);
    begin_sequence(start, state);
    reach(after(start), state);
  }

  Found run() {
    while (!open_.empty()) {
      const Point point = open_.extract(open_.begin()).value();
      advance(point, states_.at(point));
    }
    Found found{.may_acquire = may_acquire_ && !read_.access.is_reduction};
    for (const auto& [point, stretch] : stretches_) found.stretches.push_back(stretch);
    return found;
  }

 private:
  void reach(Point point, const State& state) {
    const auto [entry, is_new] = states_.try_emplace(point, state);
    State met = entry->second;
    met.meet(state);
    if (!is_new && met == entry->second) return;
    entry->second = std::move(met);
    open_.insert(point);
  }

  void advance(Point point, State state) {
    const CodeBlock& block = whole_.code_[point.function][point.block];
    for (; point.at < block.body.size(); ++point.at) {
      if (!pass(point, state)) return;
    }
    if (block.end.kind == Terminator::Kind::Branch) state.is_dependent |= state.derives(block.end.operands);
    for (const Edge& edge : block.end.edges) {
      State moved = state;
      for (const Edge::Move& move : edge.moves) moved.assign(move.to, state.derives(move.from));
      reach({point.function, edge.target, 0}, moved);
    }
    if (block.end.kind == Terminator::Kind::Return) {
      for (const Point call : whole_.calls_.at(point.function)) reach(after(call), state.without_registers());
    }
    if (block.end.kind != Terminator::Kind::Exit && block.end.kind != Terminator::Kind::Return) return;
    for (const Point join : whole_.joins_) {
      const Op wait = whole_[join].op;
      if (whole_.started_.contains({point.function, wait}) ||
          (block.end.kind == Terminator::Kind::Exit && wait == Op::Join))
        reach(after(join), state.in_another_thread(wait == Op::Join));
    }
  }

  // Says whether the path goes on at the next instruction.
  bool pass(Point point, State& state) {
    const Instruction& instruction = whole_[point];
    const Op op = instruction.op;
    state.is_dependent |=
        state.derives(instruction.steering()) || (op == Op::CompareExchange && state.derives(instruction.expected()));
    if (is_access(op) && !only_reads(op) && is_atomic(instruction.access.order)) note_write(point, state);
    begin_sequence(point, state);
    if (op == Op::Fence) pass_fence(instruction.access, state);
    if (op == Op::Barrier) return pass_barrier(point, state), false;
    if (is_invocation(op)) {
      for (const FunctionId callee : whole_.targets_.callees(point.function, instruction))
        reach({callee}, op == Op::Call ? state.without_registers() : state.in_another_thread(op != Op::Issue));
    }
    const std::span<const Operand> operands = instruction.operands;
    const bool is_derived =
        op == Op::Select ? state.derives(operands[0]) || (state.derives(operands[1]) && state.derives(operands[2]))
                         : is_pure(op) && state.derives(operands);
    for (const Operand& result : instruction.results) state.assign(result, is_derived);
    return op != Op::Call;
  }

  void pass_fence(const AccessMode& fence, State& state) {
    may_acquire_ |= acquires(fence.order);
    if (fence.scope == Scope::Ambient || fence.spaces != Spaces::All) return;
    state.has_acquired |= acquires(fence.order) && state.is_own_thread && !read_.access.is_reduction &&
                          fence.scope >= widest(read_.access.scope);
    if (!releases(fence.order)) return;
    state.released = std::max(state.released, std::optional(fence.scope));
    if (state.has_acquired) state.passed_on = std::max(state.passed_on, std::optional(fence.scope));
  }

  // A later write of the thread to the same location continues the release sequence.
  void begin_sequence(Point point, State& state) const {
    const Instruction& write = whole_[point];
    if ((write.op != Op::Store && write.op != Op::Update) || !releases(write.access.order) ||
        write.access.stays_in_space || write.access.scope == Scope::Ambient)
      return;
    const Target target = whole_.targets_.of(point.function, write);
    if (!target.is_one_location()) return;
    state.sequences.emplace(target, write.access.scope, false);
    state.sequences.emplace(target, write.access.scope, state.has_acquired);
  }

  // What holds in the other members holds in the thread itself. If they all have paths of their own, those suffice.
  void pass_barrier(Point point, State state) {
    const Instruction& barrier = whole_[point];
    if (state.covers_block && barrier.participants != Participants::Counted) {
      const bool offers = state.derives(barrier.arguments());
      for (const Operand& result : barrier.results) state.assign(result, offers);
      return reach(after(point), state);
    }
    for (const Point met : barrier.is_aligned ? std::span(&point, 1) : std::span(whole_.unaligned_barriers_)) {
      const Instruction& other = whole_[met];
      if (other.participants != barrier.participants ||
          (other.participants != Participants::Counted && other.exchange != barrier.exchange))
        continue;
      State next = state.in_another_thread((barrier.access.spaces & other.access.spaces) == Spaces::All);
      next.covers_block = other.participants == Participants::Block;
      for (const Operand& result : other.results) next.assign(result, state.derives(barrier.arguments()));
      reach(after(met), next);
    }
  }

  void note_write(Point point, const State& state) {
    const Instruction& write = whole_[point];
    const bool releases_itself = releases(write.access.order) && !write.access.stays_in_space;
    const Scope scope = widest(write.access.scope);
    const Target target = whole_.targets_.of(point.function, write);
    const auto continues = [&](bool after_acquiring) {
      const auto head = state.sequences.lower_bound({target, scope, after_acquiring});
      return head != state.sequences.end() && std::get<0>(*head) == target &&
             state.sequences.contains({target, std::get<1>(*head), after_acquiring});
    };
    const Stretch path{
        .write = &write,
        .is_dependent = state.is_dependent || state.derives(write.written()),
        .is_ordered = state.is_ordered,
        .acquires = state.has_acquired,
        .releases = releases_itself || state.released >= scope || continues(false),
        .passes_on = (releases_itself && state.has_acquired) || state.passed_on >= scope || continues(true)};
    Stretch& all = stretches_.try_emplace(point, path).first->second;
    for (bool Stretch::* const holds :
         {&Stretch::is_dependent, &Stretch::is_ordered, &Stretch::acquires, &Stretch::releases, &Stretch::passes_on})
      all.*holds = all.*holds && path.*holds;
  }

  const Stretches& whole_;
  const Instruction& read_;
  std::map<Point, State> states_;
  std::set<Point> open_;
  std::map<Point, Stretch> stretches_;
  bool may_acquire_ = false;
};

Stretches::Stretches(const Code& code, const Targets& targets) : code_(code), targets_(targets) {
  calls_[code.entry];
  for (std::vector<FunctionId> work{code.entry}; !work.empty();) {
    const FunctionId function = work.back();
    work.pop_back();
    const std::vector<CodeBlock>& blocks = code[function].blocks;
    for (size_t block = 0; block < blocks.size(); ++block) {
      for (uint32_t at = 0; at < blocks[block].body.size(); ++at)
        add({function, make_id<CodeBlockId>(block), at}, work);
    }
  }
}

void Stretches::add(Point point, std::vector<FunctionId>& work) {
  const Instruction& instruction = (*this)[point];
  if (is_access(instruction.op) && is_atomic(instruction.access.order)) atomics_.push_back(point);
  if (instruction.op == Op::Barrier && !instruction.is_aligned) unaligned_barriers_.push_back(point);
  if (instruction.op == Op::Join || instruction.op == Op::Await) joins_.push_back(point);
  if (!is_invocation(instruction.op)) return;
  for (const FunctionId callee : targets_.callees(point.function, instruction)) {
    if (calls_.try_emplace(callee).second) work.push_back(callee);
    if (instruction.op == Op::Call) calls_[callee].push_back(point);
    if (instruction.op != Op::Call) started_.emplace(callee, Op::Join);
    if (instruction.op == Op::Issue) started_.emplace(callee, Op::Await);
  }
}

Stretches::Found Stretches::from(Point read) const { return Walk(*this, read).run(); }

}  // namespace gpubmc

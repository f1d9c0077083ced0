// Tries every source for every read. Values are then worked out in any order that the dependencies allow, so a choice
// whose values never come is thin air.
#include <algorithm>
#include <utility>

#include "tests/fuzz/ptx_graph.hpp"

namespace gpubmc::fuzz {
namespace {

using enum PtxCommand::Kind;

struct Slot {
  const PtxCommand* command = nullptr;
  size_t thread = 0;
  size_t first = 0;  // the slot of its thread's first command
  std::optional<size_t> source;

  // Each is none until it is known.
  struct Known {
    std::optional<bool> is_reached;
    std::optional<bool> runs;
    unsigned location = 0;  // once it runs
    std::optional<uint32_t> loaded;
    std::optional<bool> writes;
    uint32_t stored = 0;
    std::optional<bool> goes_on;
    bool operator==(const Known&) const = default;
  } known;
};

class Enumeration {
 public:
  explicit Enumeration(const PtxProgram& program) : program_(program) {
    for (size_t thread = 0; thread < program.threads.size(); ++thread) {
      const size_t first = slots_.size();
      for (const PtxCommand& command : program.threads[thread]) slots_.push_back({&command, thread, first});
    }
  }

  PtxTruth run() {
    choose(0);
    return truth_;
  }

 private:
  void choose(size_t at) {
    if (at == slots_.size()) return evaluate();
    slots_[at].source.reset();
    choose(at + 1);
    const PtxCommand& read = *slots_[at].command;
    for (size_t other = 0; read.reads() && other < slots_.size(); ++other) {
      const PtxCommand& write = *slots_[other].command;
      if (other == at || !write.may_write() || (write.location != read.location && !write.index && !read.index))
        continue;
      slots_[at].source = other;
      choose(at + 1);
    }
  }

  void evaluate() {
    for (Slot& slot : slots_) slot.known = {};
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (size_t at = 0; at < slots_.size(); ++at) {
        const Slot::Known before = slots_[at].known;
        if (!advance(at)) return;
        has_changed |= slots_[at].known != before;
      }
    }
    if (std::ranges::all_of(slots_, [](const Slot& slot) { return slot.known.goes_on && slot.known.writes; })) build();
  }

  std::optional<uint32_t> register_of(const Slot& slot, std::optional<size_t> reg) const {
    return reg ? slots_[slot.first + *reg].known.loaded : 0;
  }

  // Whether the other members come to the barrier. It is known once it is known of all.
  std::optional<bool> is_met(const Slot& barrier) const {
    bool all_come = true;
    for (const Slot& other : slots_) {
      if (other.command->kind != Barrier || block_of(other) != block_of(barrier)) continue;
      if (!other.known.is_reached) return std::nullopt;
      all_come = all_come && *other.known.is_reached;
    }
    return all_come;
  }

  // False if the choice of sources is impossible.
  bool advance(size_t at) {
    Slot& slot = slots_[at];
    Slot::Known& known = slot.known;
    const PtxCommand& command = *slot.command;
    known.is_reached = at == slot.first ? true : slots_[at - 1].known.goes_on;
    const std::optional<uint32_t> tested = register_of(slot, command.condition);
    const std::optional<uint32_t> index = register_of(slot, command.index);
    if (!known.is_reached || (*known.is_reached && !tested)) return true;
    if (!*known.is_reached || (command.condition && tested != command.wanted)) {
      known = {known.is_reached, false, 0, 0, false, 0, known.is_reached};
      return !slot.source;
    }
    if (!index) return true;
    known.runs = true;
    known.location = (command.location + *index % 2) % kPtxLocations;
    if (command.kind != Spin) known.goes_on = command.kind == Barrier ? is_met(slot) : true;
    known.loaded = 0;
    if (slot.source) {
      const Slot::Known& source = slots_[*slot.source].known;
      if (source.writes == false || (source.runs && source.location != known.location)) return false;
      known.loaded = source.writes ? std::optional(source.stored) : std::nullopt;
    }
    if (!known.loaded) return true;
    if (command.kind == Spin) known.goes_on = *known.loaded >= command.value;
    const std::optional<uint32_t> addend = register_of(slot, command.addend);
    if (!addend) return true;
    known.writes = command.may_write() && (command.kind != CompareExchange || known.loaded == command.expected);
    known.stored = command.value + *addend + (command.kind == Add || command.kind == Reduce ? *known.loaded : 0);
    return true;
  }

  size_t block_of(const Slot& slot) const { return slot.thread / program_.block_size; }

  // A seq_cst access is a seq_cst fence, and then an access that acquires and releases.
  void add_events(const Slot& slot, std::vector<PtxEvent>& events) const {
    const PtxCommand& command = *slot.command;
    const auto add = [&](PtxEvent::Kind kind, Order order) -> PtxEvent& {
      return events.emplace_back(
          PtxEvent{kind, slot.thread, block_of(slot), order, command.scope, slot.known.location, slot.known.stored});
    };
    if (command.kind == Barrier) add(PtxEvent::Kind::Barrier, Order::Plain);
    if (command.kind == Fence || command.order == Order::SeqCst) add(PtxEvent::Kind::Fence, command.order);
    const Order order = std::min(command.order, Order::AcqRel);
    if (command.reads()) {
      PtxEvent& read = add(PtxEvent::Kind::Read, command.kind == Reduce ? Order::Relaxed : read_order(order));
      read.is_reduction = command.kind == Reduce;
      read.spins = slot.known.goes_on == false;
      read.source = slot.source;
    }
    if (slot.known.writes == true) add(PtxEvent::Kind::Write, write_order(order)).is_update = command.reads();
  }

  void build() {
    std::vector<PtxEvent> events;
    std::vector<size_t> last_event;
    std::optional<FinalState> registers = FinalState{};
    for (const Slot& slot : slots_) {
      if (slot.known.runs == true) add_events(slot, events);
      last_event.push_back(events.size() - 1);
      if (slot.known.goes_on == false) registers.reset();
      if (registers && slot.command->has_register()) registers->push_back(slot.known.loaded.value_or(0));
    }
    for (PtxEvent& event : events) {
      if (event.source) event.source = last_event[*event.source];
    }
    judge(events, registers, truth_);
  }

  const PtxProgram& program_;
  std::vector<Slot> slots_;
  PtxTruth truth_;
};

}  // namespace

PtxTruth enumerate(const PtxProgram& program) { return Enumeration(program).run(); }

}  // namespace gpubmc::fuzz

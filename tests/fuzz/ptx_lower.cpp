#include <fmt/format.h>

#include "core/ir/builder.hpp"
#include "tests/fuzz/ptx.hpp"

namespace gpubmc::fuzz {
namespace {

using enum PtxCommand::Kind;

constexpr unsigned kBytes = 4;

class Lowering {
 public:
  explicit Lowering(const PtxProgram& program) : program_(program) {
    for (const std::vector<PtxCommand>& thread : program.threads) {
      for (const PtxCommand& command : thread) {
        if (command.has_register()) cells_.push_back(b_.global("result", kBytes));
      }
    }
    for (unsigned at = 0; at < kPtxLocations; ++at) cells_.push_back({memory_.object, i64(uint64_t{kBytes} * at)});
  }

  LoweredPtx run(const PtxProbe& probe) {
    const Operand kernel = b_.function("kernel", [&] { write_kernel(); });
    const Operand entry = b_.function("main", [&] {
      b_.join(b_.launch(kernel, program_.threads.size() / program_.block_size, program_.block_size));
      Operand differs = i1(probe.empty());
      for (const auto& [column, value] : probe)
        differs = b_.compute(Op::Or, differs, b_.compute(Op::Ne, b_.load(cells_[column], 32), i32(value)));
      b_.assert_that(differs);
    });
    LoweredPtx lowered{b_.build(entry)};
    for (const Builder::Pointer& cell : cells_)
      lowered.observed.push_back({make_id<ObjectId>(cell.object.bits), static_cast<int64_t>(cell.offset.bits), kBytes});
    return lowered;
  }

 private:
  // A barrier that is not aligned lets each thread have code of its own.
  void write_kernel() {
    const Operand first = b_.compute(Op::Mul, b_.position(Position::BlockIndex), i32(program_.block_size));
    const Operand own = b_.compute(Op::Add, first, b_.position(Position::ThreadIndex));
    for (size_t thread = 0; thread < program_.threads.size(); ++thread) {
      b_.if_then(b_.compute(Op::Eq, own, i32(thread)), [&] {
        write_thread(program_.threads[thread]);
        b_.return_values();
      });
    }
  }

  void write_thread(const std::vector<PtxCommand>& thread) {
    registers_.clear();
    for (const PtxCommand& command : thread) {
      registers_.push_back(b_.variable(i32(0)));
      const auto run = [&] { write(command, registers_.back()); };
      if (command.condition) b_.if_then(b_.compute(Op::Eq, registers_[*command.condition], i32(command.wanted)), run);
      if (!command.condition) run();
    }
    for (size_t at = 0; at < thread.size(); ++at) {
      if (thread[at].has_register()) b_.store(cells_[next_cell_++], registers_[at]);
    }
  }

  Builder::Pointer place_of(const PtxCommand& command) {
    const auto offset = [](unsigned location) { return i64(uint64_t{kBytes} * (location % kPtxLocations)); };
    if (!command.index) return {memory_.object, offset(command.location)};
    const Operand is_odd = b_.resize(registers_[*command.index], 1);
    return {memory_.object, b_.select(is_odd, offset(command.location + 1), offset(command.location))};
  }

  void write(const PtxCommand& command, Operand result) {
    const AccessMode mode{.order = command.order,
                          .failure_order = read_order(command.order),
                          .scope = command.scope,
                          .alignment = kBytes,
                          .is_reduction = command.kind == Reduce};
    const Builder::Pointer place = place_of(command);
    const Operand value =
        command.addend ? b_.compute(Op::Add, registers_[*command.addend], i32(command.value)) : i32(command.value);
    switch (command.kind) {
      case Nothing: return;
      case Load: return b_.assign(result, b_.load(place, 32, mode));
      case Spin:
        return b_.while_loop([&] {
          b_.assign(result, b_.load(place, 32, mode));
          return b_.compute(Op::Ult, result, value);
        });
      case Store: return b_.store(place, value, mode);
      case Add:
      case Reduce: return b_.assign(result, b_.update(Update::Add, place, value, mode));
      case Exchange: return b_.assign(result, b_.update(Update::Exchange, place, value, mode));
      case CompareExchange:
        return b_.assign(result, b_.compare_exchange(place, i32(command.expected), value, mode).old);
      case Fence: return b_.fence(command.order, command.scope);
      case Barrier: b_.emit(Op::Barrier, {i64(0), i64(0), i64(0), i32(0), i32(0)});
    }
  }

  const PtxProgram& program_;
  Builder b_;
  Builder::Pointer memory_ = b_.global("memory", uint64_t{kBytes} * kPtxLocations);
  std::vector<Builder::Pointer> cells_;  // of the final state
  std::vector<Operand> registers_;
  size_t next_cell_ = 0;
};

}  // namespace

LoweredPtx lower(const PtxProgram& program, const PtxProbe& probe) { return Lowering(program).run(probe); }

std::string print(const PtxProgram& program) {
  constexpr std::array kNames{"",      "load",   "spin", "store", "add", "reduce", "exchange", "compare_exchange",
                              "fence", "barrier"};
  std::string text;
  for (size_t thread = 0; thread < program.threads.size(); ++thread) {
    text += fmt::format("thread {} of block {}\n", thread, thread / program.block_size);
    for (size_t at = 0; at < program.threads[thread].size(); ++at) {
      const PtxCommand& command = program.threads[thread][at];
      if (command.kind == Nothing) continue;
      text += command.condition ? fmt::format("  if r{} == {}: ", *command.condition, command.wanted) : "  ";
      if (command.has_register()) text += fmt::format("r{} = ", at);
      text +=
          fmt::format("{} {} {}", kNames[static_cast<size_t>(command.kind)], name(command.order), name(command.scope));
      if (command.is_access()) text += fmt::format(" x{}", command.location);
      if (command.index) text += fmt::format("[r{} & 1]", *command.index);
      if (command.kind == CompareExchange) text += fmt::format(", {}", command.expected);
      if (command.may_write()) text += fmt::format(", {}", command.value);
      text += command.addend ? fmt::format(" + r{}\n", *command.addend) : "\n";
    }
  }
  return text;
}

}  // namespace gpubmc::fuzz

#include "solver/residency/gate.hpp"

#include <algorithm>

#include "core/ir/device_functions.hpp"
#include "solver/residency/writer.hpp"

namespace gpubmc::residency {
namespace {

// Of Op::Launch. A size has three.
constexpr size_t kGridOperand = 1;
constexpr size_t kCooperativeOperand = 9;
constexpr size_t kClusterOperand = 10;

constexpr uint64_t kFormOfExit = UINT32_MAX;  // no barrier of a program's has it

// A launch from the command line is always cooperative, in case its kernel needs that. It does once it asks.
bool asks_if_cooperative(const Code& code, const Instruction& instruction) {
  return code.is_direct_launch && instruction.op == Op::Position && instruction.position == Position::Cooperative;
}

bool may_start_blocks_together(const Code& code, const Instruction& launch) {
  if (launch.op != Op::Launch) return false;
  const auto is_one = [](const Operand& extent) { return extent == i32(1); };
  return !std::ranges::all_of(launch.steering().subspan(kClusterOperand, 3), is_one) ||
         (!code.is_direct_launch && launch.operands[kCooperativeOperand] != i32(0));
}

class GateWriter : public Writer {
 public:
  GateWriter(const Code& code, uint32_t limit) : Writer(code, limit) {
    rewrite([&](const Instruction& instruction, std::vector<Instruction>& body) {
      if (asks_if_cooperative(original, instruction)) body.push_back(refusal_in_kernel(instruction.site));
      if (may_start_blocks_together(original, instruction)) body.push_back(refusal_of(instruction));
      body.push_back(instruction);
    });
  }

  void add_gate(Leaving leaving) {
    counters_ = words_for_launches();
    const Operand leave = function("__gpubmc_leave", [&] { if_then(lacks_places(), [&] { give_place(leaving); }); });
    const std::set<FunctionId> launched = kernels();
    for (const FunctionId id : device_functions(original, IndirectCalls::ReachAll)) {
      for (CodeBlock& block : code().functions[index(id)].blocks) {
        const Terminator::Kind end = block.end.kind;
        if (end == Terminator::Kind::Exit || (end == Terminator::Kind::Return && launched.contains(id)))
          block.body.push_back(call_of(leave, block.end.site));
      }
    }
    begin_kernels([&](SiteId site) { take_place(site); });
  }

 private:
  // The stop is the end of a block of the last function.
  void stop_if(Operand condition, SiteId site, const std::string& message) {
    if_then(condition, [&] { stop(Terminator::Kind::Undecided, message); });
    for (CodeBlock& block : code().functions.back().blocks) {
      if (block.end.kind == Terminator::Kind::Undecided) block.end.site = site;
    }
  }

  void refuse_cooperative(Operand is_too_large, SiteId site) {
    stop_if(is_too_large, site,
            "this cooperative launch has more blocks than " + flag_ + " allows at once, so it cannot be launched");
  }

  Instruction refusal_in_kernel(SiteId site) {
    return call_of(function("__gpubmc_refuse", [&] { refuse_cooperative(lacks_places(), site); }), site);
  }

  Instruction refusal_of(const Instruction& launch) {
    const auto refuse = [&](std::span<const Operand> shape) {
      stop_if(exceeds_places(volume(shape.subspan(kClusterOperand))), launch.site,
              "a cluster has more blocks than " + flag_ + " allows at once, so it cannot be launched");
      if (original.is_direct_launch) return;
      const Operand is_cooperative = compute(Op::Ne, shape[kCooperativeOperand], i32(0));
      const Operand is_large = exceeds_places(volume(shape.subspan(kGridOperand)));
      refuse_cooperative(compute(Op::And, is_cooperative, is_large), launch.site);
    };
    return call_of(function("__gpubmc_refuse", std::vector<unsigned>(kLaunchOperands, 32), refuse), launch.site,
                   launch.steering());
  }

  Pointer asked() { return word_of(counters_, position(Position::GridNumber), 0); }
  Pointer ended() { return word_of(counters_, position(Position::GridNumber), 1); }

  void take_place(SiteId site) {
    stop_if(compute(Op::Ult, i64(1), volume(Position::ClusterSize)), site,
            "blocks may wait for each other, and " + flag_ + " does not model the order in which clusters start");
    if_then(is_first_thread(), [&] {
      const Operand number = update(Update::Add, asked(), i32(1), kUnordered);
      const Pointer gone = ended();
      while_loop([&] { return compute(Op::Ule, compute(Op::Add, load(gone, 32, kUnordered), i32(places)), number); });
    });
    block_barrier(Spaces::None);
  }

  Operand is_last_thread() {
    const uint32_t slot = shared_slot("__gpubmc_exited", sizeof(uint32_t));
    code().shared[slot].zeroed = true;
    const Operand before = resize(update(Update::Add, shared(slot), i32(1), kUnordered), 64);
    return compute(Op::Eq, compute(Op::Add, before, i64(1)), volume(Position::BlockSize));
  }

  void give_place(Leaving leaving) {
    if (leaving == Leaving::AtBarrier) {
      Instruction& barrier = emit(Op::Barrier, {i64(0), i64(kFormOfExit), i64(0), i32(0), i32(0)});
      barrier.access.spaces = Spaces::None;
      barrier.is_aligned = true;
    }
    if_then(leaving == Leaving::AtBarrier ? is_first_thread() : is_last_thread(),
            [&] { update(Update::Add, ended(), i32(1), kUnordered); });
  }

  const std::string flag_ = "--resident " + std::to_string(places);
  Pointer counters_;
};

}  // namespace

std::optional<Code> refusing_large_launches(const Code& code, uint32_t places) {
  bool may_refuse = false;
  for_each_instruction(code, [&](const Instruction& instruction) {
    may_refuse = may_refuse || asks_if_cooperative(code, instruction) || may_start_blocks_together(code, instruction);
  });
  if (!may_refuse) return std::nullopt;
  return GateWriter(code, places).finished();
}

Code gated(const Code& code, uint32_t places, Leaving leaving) {
  GateWriter writer(code, places);
  writer.add_gate(leaving);
  return writer.finished();
}

}  // namespace gpubmc::residency

#include "solver/residency/gate.hpp"

#include <algorithm>
#include <set>

#include "core/ir/builder.hpp"
#include "core/ir/device_functions.hpp"
#include "core/support/errors.hpp"

namespace gpubmc::residency {
namespace {

using Operands = Builder::Operands;

// Of Op::Launch. A size has three.
constexpr size_t kGridOperand = 1;
constexpr size_t kCooperativeOperand = 9;
constexpr size_t kClusterOperand = 10;

constexpr uint64_t kCounterBytes = 4;
constexpr uint64_t kBytesOfLaunch = 2 * kCounterBytes;
constexpr uint64_t kFormOfExit = UINT32_MAX;  // no barrier of a program's has it
constexpr AccessMode kUnordered{
    .order = Order::Relaxed, .scope = Scope::Device, .is_reduction = true, .is_unrestricted = true};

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

Instruction call_of(Operand function, SiteId site, std::span<const Operand> arguments = {}) {
  Instruction call{.op = Op::Call, .operands = {function}, .site = site};
  call.operands.insert(call.operands.end(), arguments.begin(), arguments.end());
  return call;
}

std::set<FunctionId> kernels_of(const Code& code) {
  std::set<FunctionId> kernels;
  std::set<FunctionId> called;
  for_each_instruction(code, [&](const Instruction& invocation) {
    if (!is_invocation(invocation.op)) return;
    const Operand& callee = invocation.operands[0];
    if (invocation.op == Op::Launch && callee.is_register)
      throw InputError(code.source.where(invocation.site) + ": the kernel of this launch is not a constant");
    if (!callee.is_register) (invocation.op == Op::Launch ? kernels : called).insert(code.function_at(callee.bits));
  });
  kernels.erase(kNone<FunctionId>);
  for (const FunctionId kernel : kernels) {
    if (called.contains(kernel)) throw InputError("`" + code[kernel].name + "` is both launched and called");
  }
  return kernels;
}

class GateWriter : Builder {
 public:
  GateWriter(const Code& original, uint32_t places)
      : Builder(""), original_(original), places_(places), limit_("--resident " + std::to_string(places)) {
    code() = original;
  }

  void add_refusals() {
    for (size_t function = 0; function < original_.functions.size(); ++function) {
      for (size_t block = 0; block < original_.functions[function].blocks.size(); ++block) {
        std::vector<Instruction> body;
        for (const Instruction& instruction : original_.functions[function].blocks[block].body) {
          if (asks_if_cooperative(original_, instruction)) body.push_back(refusal_in_kernel(instruction.site));
          if (may_start_blocks_together(original_, instruction)) body.push_back(refusal_of(instruction));
          body.push_back(instruction);
        }
        code().functions[function].blocks[block].body = std::move(body);
      }
    }
  }

  void add_gate(Leaving leaving) {
    counters_ = global("__gpubmc_places", kBytesOfLaunch << 32);
    const Operand leave = function("__gpubmc_leave", [&] { if_then(lacks_places(), [&] { give_place(leaving); }); });
    const std::set<FunctionId> kernels = kernels_of(original_);
    for (const FunctionId id : device_functions(original_, IndirectCalls::ReachAll)) {
      for (CodeBlock& block : code().functions[index(id)].blocks) {
        const Terminator::Kind end = block.end.kind;
        if (end == Terminator::Kind::Exit || (end == Terminator::Kind::Return && kernels.contains(id)))
          block.body.push_back(call_of(leave, block.end.site));
      }
    }
    for (const FunctionId id : kernels) {
      const SiteId site = first_site(original_[id]);
      const Operand enter = function("__gpubmc_enter", [&] { if_then(lacks_places(), [&] { take_place(site); }); });
      std::vector<Instruction>& start = code().functions[index(id)].blocks[0].body;
      start.insert(start.begin(), call_of(enter, site));
    }
  }

  Code finished() {
    for (Site& site : std::span(code().source.sites).subspan(original_.source.sites.size())) site.is_user = false;
    finish(code());
    return std::move(code());
  }

 private:
  SiteId first_site(const Function& kernel) const {
    SiteId first = kNone<SiteId>;
    for_each_instruction(kernel, [&](const Instruction& instruction) {
      if (first == kNone<SiteId>) first = original_.source.user_site(instruction.site);
    });
    return first;
  }

  Operand volume(std::span<const Operand> extents) {
    Operand product = i64(1);
    for (const Operand& extent : extents) product = compute(Op::Mul, product, resize(extent, 64));
    return product;
  }
  Operand volume(Position size) { return volume(Operands{position(size, 0), position(size, 1), position(size, 2)}); }
  Operand exceeds_places(Operand blocks) { return compute(Op::Ult, i64(places_), blocks); }
  Operand lacks_places() { return exceeds_places(volume(Position::GridSize)); }

  // The stop is the end of a block of the last function.
  void stop_if(Operand condition, SiteId site, const std::string& message) {
    if_then(condition, [&] { stop(Terminator::Kind::Undecided, message); });
    for (CodeBlock& block : code().functions.back().blocks) {
      if (block.end.kind == Terminator::Kind::Undecided) block.end.site = site;
    }
  }

  void refuse_cooperative(Operand is_too_large, SiteId site) {
    stop_if(is_too_large, site,
            "a cooperative launch needs all its blocks resident, so with more than " + limit_ +
                " allows it cannot be launched");
  }

  Instruction refusal_in_kernel(SiteId site) {
    return call_of(function("__gpubmc_refuse", [&] { refuse_cooperative(lacks_places(), site); }), site);
  }

  Instruction refusal_of(const Instruction& launch) {
    const auto refuse = [&](const Operands& shape) {
      const std::span<const Operand> operands(shape);
      stop_if(exceeds_places(volume(operands.subspan(kClusterOperand, 3))), launch.site,
              "a cluster has more blocks than " + limit_ + " allows, so it cannot be launched");
      if (original_.is_direct_launch) return;
      const Operand is_cooperative = compute(Op::Ne, shape[kCooperativeOperand], i32(0));
      const Operand is_large = exceeds_places(volume(operands.subspan(kGridOperand, 3)));
      refuse_cooperative(compute(Op::And, is_cooperative, is_large), launch.site);
    };
    return call_of(function("__gpubmc_refuse", std::vector<unsigned>(kLaunchOperands, 32), refuse), launch.site,
                   launch.steering());
  }

  Pointer asked() {
    return advance(counters_, compute(Op::Mul, resize(position(Position::GridNumber), 64), i64(kBytesOfLaunch)));
  }
  Pointer ended() { return advance(asked(), i64(kCounterBytes)); }

  Operand is_first_thread() {
    Operand any = i32(0);
    for (unsigned axis = 0; axis < 3; ++axis) any = compute(Op::Or, any, position(Position::ThreadIndex, axis));
    return compute(Op::Eq, any, i32(0));
  }

  void take_place(SiteId site) {
    stop_if(compute(Op::Ult, i64(1), volume(Position::ClusterSize)), site,
            "a kernel waits for other blocks, and " + limit_ + " does not model the order in which clusters start");
    if_then(is_first_thread(), [&] {
      const Operand number = update(Update::Add, asked(), i32(1), kUnordered);
      const Pointer gone = ended();
      while_loop([&] { return compute(Op::Ule, compute(Op::Add, load(gone, 32, kUnordered), i32(places_)), number); });
    });
    block_barrier(Spaces::None);
  }

  Operand is_last_thread() {
    const uint32_t slot = shared_slot("__gpubmc_exited", kCounterBytes);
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

  const Code& original_;
  uint32_t places_;
  std::string limit_;
  Pointer counters_;
};

}  // namespace

std::optional<Code> refusing_large_launches(const Code& code, uint32_t places) {
  bool may_refuse = false;
  for_each_instruction(code, [&](const Instruction& instruction) {
    may_refuse = may_refuse || asks_if_cooperative(code, instruction) || may_start_blocks_together(code, instruction);
  });
  if (!may_refuse) return std::nullopt;
  GateWriter writer(code, places);
  writer.add_refusals();
  return writer.finished();
}

Code gated(const Code& code, uint32_t places, Leaving leaving) {
  GateWriter writer(code, places);
  writer.add_refusals();
  writer.add_gate(leaving);
  return writer.finished();
}

Reached reached_in(const Code& code, const Code& changed, const Reached& reached) {
  std::set<std::pair<SiteId, Op>> places;
  for_each_instruction(changed, [&](const Instruction& instruction) {
    if (index(instruction.id) < reached.size() && reached[index(instruction.id)])
      places.emplace(instruction.site, instruction.op);
  });
  Reached original(reached.empty() ? 0 : code.instruction_count);
  for_each_instruction(code, [&](const Instruction& instruction) {
    if (places.contains({instruction.site, instruction.op})) original[index(instruction.id)] = true;
  });
  return original;
}

}  // namespace gpubmc::residency

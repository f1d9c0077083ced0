// Scoped RC11 forbids load buffering (no-thin-air), but GPUs show it. A check therefore cannot tell whether an ordering
// from a read to a later write is needed, so `relax` keeps every such ordering that could lie on a cycle. A cycle is
// made of pairs, each an atomic read and a later atomic write of another location, where each pair's read may see the
// write of the pair before it.
#include <algorithm>
#include <set>
#include <utility>

#include "repair/collector.hpp"

namespace gpubmc::repair {
namespace {

struct Step {
  const Instruction* instruction = nullptr;
  size_t function = 0;
  CodeBlockId block{};
};

struct Pair {
  const Step* read = nullptr;
  const Step* write = nullptr;
};

class Cycles {
 public:
  explicit Cycles(const Code& code) : code_(code) {
    for (size_t function = 0; function < code.functions.size(); ++function) {
      const std::vector<CodeBlock>& blocks = code.functions[function].blocks;
      for (size_t block = 0; block < blocks.size(); ++block) {
        for (const Instruction& instruction : blocks[block].body)
          note(instruction, function, make_id<CodeBlockId>(block));
      }
    }
    for (const Step& read : steps_) {
      for (const Step& write : steps_) {
        const Op reads = read.instruction->op;
        const Op writes = write.instruction->op;
        if (!is_access(reads) || !is_access(writes) || reads == Op::Store || writes == Op::Load) continue;
        if (precedes(read, write) && !is_same_location(read, write)) pairs_.push_back({&read, &write});
      }
    }
    // A pair on a cycle has a successor and a predecessor that are on it too, so drop the others until none is left.
    for (size_t before = 0; std::exchange(before, pairs_.size()) != pairs_.size();) {
      std::set<const Step*> reads;
      std::set<const Step*> writes;
      for (const auto& [read, write] : pairs_) reads.insert(read), writes.insert(write);
      const auto meets = [&](const Step* step, const std::set<const Step*>& others) {
        return std::ranges::any_of(others, [&](const Step* other) { return may_overlap(*step, *other); });
      };
      std::erase_if(pairs_, [&](const Pair& pair) { return !meets(pair.write, reads) || !meets(pair.read, writes); });
    }
  }

  // For each instruction on a cycle, the order that it must keep if it has it.
  std::map<SiteId, Order> floors() const {
    std::map<SiteId, Order> floors;
    const auto require = [&](const Step& step, Order order) {
      const auto [known, is_new] = floors.try_emplace(step.instruction->site, order);
      if (known->second != order) known->second = Order::AcqRel;
    };
    for (const auto& [read, write] : pairs_) {
      if (acquires(read->instruction->access.order)) require(*read, Order::Acquire);
      if (releases(write->instruction->access.order)) require(*write, Order::Release);
      for (const Step& step : steps_) {
        if (!is_access(step.instruction->op) && precedes(*read, step) && precedes(step, *write))
          require(step, Order::AcqRel);
      }
    }
    return floors;
  }

 private:
  void note(const Instruction& instruction, size_t function, CodeBlockId block) {
    const Op op = instruction.op;
    has_calls_ |= op == Op::Call;
    // A step of a split barrier passes on no value that it has read.
    const bool is_atomic_access =
        is_access(op) && is_atomic(instruction.access.order) && !is_step(instruction.access.barrier_use);
    if (is_atomic_access || op == Op::Fence || op == Op::Barrier) steps_.push_back({&instruction, function, block});
    if (op != Op::Launch || instruction.steering()[0].is_register) return;
    const FunctionId kernel = code_.function_at(instruction.steering()[0].bits);
    const std::span<const Operand> given = instruction.arguments();
    for (size_t at = 0; kernel != kNone<FunctionId> && at < code_[kernel].parameters.size() && at < given.size();
         ++at) {
      const auto [known, is_new] =
          arguments_.try_emplace({index(kernel), code_[kernel].parameters[at].bits}, given[at]);
      if (known->second != given[at]) known->second.is_register = true;  // no longer one constant
    }
  }

  bool precedes(const Step& a, const Step& b) const {
    if (has_calls_ || a.function != b.function) return has_calls_;
    if (a.block == b.block && a.instruction < b.instruction) return true;
    const Function& function = code_.functions[a.function];
    std::vector<bool> seen(function.blocks.size());
    for (std::vector<CodeBlockId> work{a.block}; !work.empty();) {
      const CodeBlockId block = work.back();
      work.pop_back();
      for (const Edge& edge : function[block].end.edges) {
        if (edge.target == b.block) return true;
        if (!seen[index(edge.target)]) work.push_back(edge.target);
        seen[index(edge.target)] = true;
      }
    }
    return false;
  }

  // The object (0) or the offset (1) of an access, if it is a constant or an argument that every launch gives as one.
  std::optional<uint64_t> constant(const Step& step, size_t part) const {
    Operand operand = step.instruction->steering()[part];
    const auto argument = arguments_.find({step.function, operand.bits});
    if (operand.is_register && argument != arguments_.end()) operand = argument->second;
    return operand.is_register ? std::nullopt : std::optional(operand.bits);
  }

  bool may_overlap(const Step& a, const Step& b) const {
    const auto differs = [&](size_t part) {
      return constant(a, part) && constant(b, part) && constant(a, part) != constant(b, part);
    };
    return !differs(0) && !differs(1);
  }

  // Coherence already orders two accesses to one location, so they make no pair. An address in a register that a loop
  // sets does not count, since it may differ between the two.
  bool is_same_location(const Step& a, const Step& b) const {
    return std::ranges::all_of(std::array<size_t, 2>{0, 1}, [&](size_t part) {
      if (constant(a, part)) return constant(a, part) == constant(b, part);
      return a.function == b.function && a.instruction->steering()[part] == b.instruction->steering()[part] &&
             !is_set_in_loop(a.function, a.instruction->steering()[part]);
    });
  }

  bool is_set_in_loop(size_t function, const Operand& reg) const {
    return std::ranges::any_of(code_.functions[function].blocks, [&](const CodeBlock& block) {
      const auto sets = [&](const Instruction& instruction) {
        return std::ranges::count(instruction.results, reg) != 0;
      };
      const auto moves = [&](const Edge& edge) { return std::ranges::count(edge.moves, reg, &Edge::Move::to) != 0; };
      return block.loop != kNone<LoopId> &&
             (std::ranges::any_of(block.body, sets) || std::ranges::any_of(block.end.edges, moves));
    });
  }

  const Code& code_;
  bool has_calls_ = false;
  std::vector<Step> steps_;
  std::vector<Pair> pairs_;
  std::map<std::pair<size_t, uint64_t>, Operand> arguments_;
};

bool keeps(const Strength& weaker, const Strength& now, Order floor, Scope widest) {
  const auto retains = [&](bool (*has)(Order)) { return !has(floor) || !has(now.order) || has(weaker.order); };
  return retains(acquires) && retains(releases) && weaker.scope >= std::min(now.scope, widest) &&
         weaker.spaces == now.spaces && weaker.extent == now.extent;
}

}  // namespace

void keep_against_thin_air(EditSiteCollector& collector) {
  if (!collector.context.options.rules().forbids_load_buffering) return;
  std::map<SiteId, Order> floors = Cycles(collector.candidates.code).floors();
  const auto is_annotated = [&](const auto& floor) {
    return collector.candidates.is_slot(floor.first) &&
           collector.candidates.slot(floor.first).mode.scope == Scope::Ambient;
  };
  if (std::ranges::any_of(floors, is_annotated)) {
    for_each_instruction(collector.candidates.code, [&](const Instruction& instruction) {
      if (instruction.op == Op::SetScope) floors[instruction.site] = Order::Relaxed;
    });
  }
  std::set<std::string> kept;
  for (EditSite& edit_site : collector.candidates.edit_sites) {
    const Strength now = edit_site.strength(edit_site.current);
    for (const auto& [slot, fields] : edit_site.targets) {
      const auto floor = floors.find(slot);
      if (floor == floors.end() || fields == kFailureOrder) continue;
      const auto gives_up = [&](const Setting& setting) {
        return !keeps(setting.strength, now, floor->second, collector.widest);
      };
      if (std::erase_if(edit_site.settings, gives_up) > 0) kept.insert(collector.candidates.code.source.where(slot));
    }
    edit_site.current = std::ranges::find(edit_site.settings, now, &Setting::strength) - edit_site.settings.begin();
  }
  for (const std::string& place : kept)
    collector.notes.push_back(
        place + ": this ordering is kept, since it may prevent load buffering, which the model forbids and GPUs show");
}

}  // namespace gpubmc::repair

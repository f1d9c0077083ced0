#include "frontend/lower/convergence.hpp"

#include <algorithm>
#include <set>

#include "core/ir/builder.hpp"
#include "core/ir/liveness.hpp"
#include "frontend/headers/gpubmc/constants.h"

namespace gpubmc::frontend {
namespace {

bool asks_for_active_lanes(const Instruction& instruction) {
  return instruction.op == Op::Barrier && instruction.exchange == Exchange::Ballot &&
         instruction.operands[1] == i64(__GPUBMC_FORM_ACTIVE);
}

class Predication {
 public:
  Predication(const Code& code, Function& function, bool in_lock_step)
      : code_(code), function_(function), in_lock_step_(in_lock_step) {}

  void run() {
    split();
    if (meetings_.empty()) return;
    const size_t count = blocks_.size();
    blocks_.resize(count + meetings_.size());
    const auto meeting_block = [&](size_t meeting) { return make_id<CodeBlockId>(count + meeting); };
    std::vector<std::set<CodeBlockId>> resumed(meetings_.size());
    for (size_t from = 0; from < count; ++from) {
      for (Edge& edge : blocks_[from].end.edges) {
        const size_t to = index(edge.target);
        if (to <= from ? !loop_headers_.contains(to) : meetings_before_[to] == meetings_before_[from] || only_ends(to))
          continue;
        resumed[meetings_before_[to] - 1].insert(edge.target);
        edge.moves.push_back({next_block_, i32(to)});
        edge.target = meeting_block(meetings_before_[from]);
      }
    }
    for (size_t at = 0; at < meetings_.size(); ++at) {
      const Meeting& meeting = meetings_[at];
      site_ = meeting.site;
      CodeBlockId onward = at + 1 < meetings_.size() ? meeting_block(at + 1) : add({.end = {.site = site_}});
      for (const CodeBlockId target : resumed[at]) {
        CodeBlock test;
        test.end = branch(compute(test, Op::Eq, next_block_, i32(index(target))), target, onward);
        onward = add(std::move(test));
      }
      CodeBlock& block = blocks_[index(meeting_block(at))];
      block.end = jump(onward);
      if (meeting.kind == Meeting::Kind::LoopBegin) continue;
      meet(block, meeting);
      if (meeting.kind == Meeting::Kind::LoopEnd) {
        block.end = branch(compute(block, Op::Ne, meeting.lanes, i64(0)),
                           meeting_block(meetings_before_[meeting.block] - 1), onward);
      }
    }
    function_.blocks = std::move(blocks_);
  }

 private:
  struct Meeting {
    enum class Kind : uint8_t { Step, Ballot, LoopBegin, LoopEnd };
    Kind kind{};
    SiteId site{};
    size_t block = 0;  // `lanes` are those that go on there
    Operand lanes;
  };

  // One that only makes plain accesses waits for no other thread.
  bool may_spin(const Loop& loop) const {
    const auto may_poll = [](const Instruction& instruction) {
      return instruction.op == Op::Call ||
             (is_access(instruction.op) && (is_atomic(instruction.access.order) || instruction.access.is_volatile));
    };
    return loop.can_idle &&
           std::any_of(function_.blocks.begin() + index(loop.header), function_.blocks.begin() + index(loop.end),
                       [&](const CodeBlock& block) { return std::ranges::any_of(block.body, may_poll); });
  }

  bool needs_step(const Instruction& instruction, const CodeBlock& block, const Definitions& defined) const {
    for (LoopId loop = block.loop; loop != kNone<LoopId>; loop = code_[loop].parent) {
      if (may_spin(code_[loop])) return false;
    }
    if (!is_access(instruction.op)) return may_concern_other_threads(instruction.op) && instruction.op != Op::Barrier;
    const auto is_local = [](const Definition& definition) {
      return definition.instruction != nullptr && definition.instruction->op == Op::Allocate;
    };
    return !instruction.object().is_register || defined[instruction.object().bits].empty() ||
           !std::ranges::all_of(defined[instruction.object().bits], is_local);
  }

  // Cuts the blocks at the meetings, and keeps their order.
  void split() {
    const Definitions defined = definitions(function_);
    const auto is_meeting = [&](const Instruction& instruction, const CodeBlock& block) {
      return asks_for_active_lanes(instruction) || (in_lock_step_ && needs_step(instruction, block, defined));
    };
    std::set<LoopId> with_meetings;
    for (const CodeBlock& block : function_.blocks) {
      if (std::ranges::none_of(block.body, [&](const Instruction& each) { return is_meeting(each, block); })) continue;
      for (LoopId loop = block.loop; loop != kNone<LoopId>; loop = code_[loop].parent) with_meetings.insert(loop);
    }
    std::vector<size_t> firsts;
    std::vector<size_t> lasts;
    for (const CodeBlock& block : function_.blocks) {
      const size_t here = firsts.size();
      firsts.push_back(blocks_.size());
      if (with_meetings.contains(block.loop) && index(code_[block.loop].header) == here) {
        meetings_.push_back({Meeting::Kind::LoopBegin, code_[block.loop].site});
        loop_headers_.insert(blocks_.size());
      }
      begin_block();
      const Instruction* last_step = nullptr;
      for (const Instruction& instruction : block.body) {
        if (is_meeting(instruction, block)) cut_before(instruction);
        if (is_meeting(instruction, block) && is_access(instruction.op)) last_step = &instruction;
        if (!asks_for_active_lanes(instruction)) blocks_.back().body.push_back(instruction);
      }
      // A lane that leaves next would be excused from the following meeting, and so order nothing.
      if (last_step != nullptr) cut_before(*last_step);
      blocks_.back().end = block.end;
      lasts.push_back(blocks_.size() - 1);
      for (LoopId loop = block.loop; loop != kNone<LoopId>; loop = code_[loop].parent) {
        if (with_meetings.contains(loop) && index(code_[loop].end) == here + 1) {
          meetings_.push_back({Meeting::Kind::LoopEnd, code_[loop].site, firsts[index(code_[loop].header)],
                               function_.new_register(64)});
        }
      }
    }
    for (const size_t last : lasts) {
      for (Edge& edge : blocks_[last].end.edges) edge.target = make_id<CodeBlockId>(firsts[index(edge.target)]);
    }
  }

  void begin_block() {
    blocks_.emplace_back();
    meetings_before_.push_back(meetings_.size());
  }

  void cut_before(const Instruction& instruction) {
    site_ = instruction.site;
    blocks_.back().end = jump(make_id<CodeBlockId>(blocks_.size()));
    if (!asks_for_active_lanes(instruction)) {
      meetings_.push_back({Meeting::Kind::Step, site_});
      return begin_block();
    }
    // The instruction's own result must last while a lane is elsewhere.
    const Operand lanes = function_.new_register(64);
    meetings_.push_back({Meeting::Kind::Ballot, site_, blocks_.size(), lanes});
    begin_block();
    blocks_.back().body.push_back({.op = Op::Move, .operands = {lanes}, .results = instruction.results, .site = site_});
  }

  // A lane that goes there leaves at once, so that the collectives of the others excuse it.
  bool only_ends(size_t block) const {
    const CodeBlock& code = blocks_[block];
    return std::ranges::all_of(code.body, only_yields_value, &Instruction::op) &&
           std::ranges::all_of(code.end.edges, [&](const Edge& edge) {
             const size_t next = index(edge.target);
             return code.end.edges.size() == 1 && next > block && next < meetings_before_.size() &&
                    meetings_before_[next] == meetings_before_[block] && only_ends(next);
           });
  }

  void meet(CodeBlock& block, const Meeting& meeting) {
    Instruction barrier{
        .op = Op::Barrier,
        .operands = {i64(UINT64_MAX >> (64 - code_.warp_size)), i64(__GPUBMC_FORM_CONVERGED), i64(0), i32(0), i32(0)},
        .site = site_,
        .participants = Participants::Warp};
    if (meeting.kind != Meeting::Kind::Step) {
      const Operand goes_on = compute(block, Op::Eq, next_block_, i32(meeting.block));
      barrier.operands[3] = function_.new_register(32);
      block.body.push_back({.op = Op::ZExt, .operands = {goes_on}, .results = {barrier.offered()}, .site = site_});
      barrier.results = {meeting.lanes};
      barrier.exchange = Exchange::Ballot;
      barrier.access.spaces = Spaces::None;
    }
    block.body.push_back(std::move(barrier));
  }

  Operand compute(CodeBlock& block, Op comparison, Operand a, Operand b) {
    const Operand result = function_.new_register(1);
    block.body.push_back({.op = comparison, .operands = {a, b}, .results = {result}, .site = site_});
    return result;
  }
  Terminator jump(CodeBlockId target) const { return {Terminator::Kind::Jump, {}, {{target}}, site_}; }
  Terminator branch(Operand condition, CodeBlockId taken, CodeBlockId otherwise) const {
    return {Terminator::Kind::Branch, {condition}, {{taken}, {otherwise}}, site_};
  }
  CodeBlockId add(CodeBlock block) {
    blocks_.push_back(std::move(block));
    return make_id<CodeBlockId>(blocks_.size() - 1);
  }

  const Code& code_;
  Function& function_;
  const bool in_lock_step_;
  const Operand next_block_ = function_.new_register(32);
  SiteId site_ = kNone<SiteId>;
  std::vector<CodeBlock> blocks_;
  std::vector<size_t> meetings_before_;  // each block
  std::vector<Meeting> meetings_;
  std::set<size_t> loop_headers_;  // of the loops that have meetings
};

void refuse_active_lanes(CodeBlock& block) {
  const auto found = std::ranges::find_if(block.body, asks_for_active_lanes);
  if (found == block.body.end()) return;
  block.end = {.kind = Terminator::Kind::Unsupported,
               .site = found->site,
               .message = "under --warps, asking for the active lanes in a function that cannot be inlined"};
  block.body.erase(found, block.body.end());
}

}  // namespace

void converge_warps(Code& code, std::span<const FunctionId> kernels, bool in_lock_step) {
  for (const FunctionId kernel : kernels) Predication(code, code.functions[index(kernel)], in_lock_step).run();
  for (Function& function : code.functions) std::ranges::for_each(function.blocks, refuse_active_lanes);
  finish(code);
}

}  // namespace gpubmc::frontend

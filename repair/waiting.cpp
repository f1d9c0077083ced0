#include "repair/waiting.hpp"

#include <algorithm>
#include <map>

namespace gpubmc::repair {
namespace {

// What a value is computed from within a loop.
struct Slice {
  std::vector<const Instruction*> reads;
  bool has_state = false;
};

class LoopValues {
 public:
  LoopValues(const Function& function, const Loop& loop) : loop_(loop) {
    for (uint32_t at = index(loop.header); at < index(loop.end); ++at) {
      for (const Instruction& instruction : function.blocks[at].body) {
        for (const Operand& result : instruction.results) definitions_.emplace(result.bits, &instruction);
      }
      for (const Edge& edge : function.blocks[at].end.edges) {
        for (const auto& [to, from] : edge.moves) moves_.emplace(to.bits, from);
      }
    }
  }

  Slice slice(std::vector<Operand> work) const {
    Slice slice;
    for (std::set<uint64_t> seen; !work.empty();) {
      const Operand operand = work.back();
      work.pop_back();
      if (!operand.is_register || !seen.insert(operand.bits).second) continue;
      slice.has_state |= std::ranges::count(loop_.state, operand.reg()) != 0;
      for (auto [move, end] = moves_.equal_range(operand.bits); move != end; ++move) work.push_back(move->second);
      for (auto [entry, end] = definitions_.equal_range(operand.bits); entry != end; ++entry) {
        const Instruction& instruction = *entry->second;
        if (is_access(instruction.op)) {
          slice.reads.push_back(&instruction);
        } else {
          work.insert(work.end(), instruction.operands.begin(), instruction.operands.end());
        }
      }
    }
    return slice;
  }

  // The reads of a fixed address that decide the branch. A test that also depends on the loop's own state, as `i < *n`
  // does, counts instead of waiting, unless the loop can idle.
  std::vector<SiteId> polled_by(const Terminator& branch) const {
    const Slice test = slice(branch.operands);
    std::vector<SiteId> sites;
    for (const Instruction* read : test.reads) {
      const bool has_fixed_address = !slice({read->object(), read->offset()}).has_state;
      if (has_fixed_address && (loop_.can_idle || !test.has_state)) sites.push_back(read->site);
    }
    return sites;
  }

 private:
  const Loop& loop_;
  std::multimap<uint64_t, const Instruction*> definitions_;
  std::multimap<uint64_t, Operand> moves_;
};

std::vector<SiteId> polled_in(const Function& function, const Loop& loop) {
  const LoopValues values(function, loop);
  std::vector<SiteId> at_exits;
  std::vector<SiteId> at_first_test;
  for (uint32_t at = index(loop.header); at < index(loop.end); ++at) {
    const Terminator& end = function.blocks[at].end;
    if (end.kind != Terminator::Kind::Branch) continue;
    const std::vector<SiteId> polled = values.polled_by(end);
    const bool leaves = std::ranges::any_of(end.edges, [&](const Edge& edge) {
      return !loop.contains(edge.target) && function[edge.target].end.kind < Terminator::Kind::Assertion;
    });
    if (leaves) at_exits.insert(at_exits.end(), polled.begin(), polled.end());
    if (at_first_test.empty()) at_first_test = polled;
  }
  // If no exit polls, the test may instead set a variable that ends the loop; the first test that polls then counts.
  return at_exits.empty() && loop.can_idle ? at_first_test : at_exits;
}

}  // namespace

Waiting waiting_in(const Code& code) {
  Waiting waiting;
  for (const Function& function : code.functions) {
    for (size_t at = 0; at < function.blocks.size(); ++at) {
      const LoopId loop = function.blocks[at].loop;
      if (loop == kNone<LoopId> || index(code[loop].header) != at) continue;
      for (const SiteId read : polled_in(function, code[loop])) {
        waiting.reads.insert(read);
        waiting.loops.insert(loop);
      }
    }
  }
  return waiting;
}

}  // namespace gpubmc::repair

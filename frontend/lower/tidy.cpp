#include "frontend/lower/tidy.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/ir/control_flow.hpp"

namespace gpubmc::frontend {
namespace {

template <class Visit>
void for_each_edge(Function& function, Visit visit) {
  for (CodeBlock& block : function.blocks) std::ranges::for_each(block.end.edges, visit);
}

bool is_removable(const Instruction& instruction) {
  const Op op = instruction.op;
  return only_yields_value(op) || op == Op::Unknown;
}

// Replaces each register that edges only ever set to one value, as the object of a pointer that a loop advances.
bool forward_fixed_registers(Function& function) {
  std::vector<std::optional<Operand>> sole(function.register_count);
  std::vector<bool> varies(function.register_count);
  for_each_edge(function, [&](const Edge& edge) {
    for (const auto& [to, from] : edge.moves) {
      if (from == to) continue;
      if (sole[to.bits] && sole[to.bits] != from) varies[to.bits] = true;
      sole[to.bits] = from;
    }
  });
  bool changed = false;
  const auto is_fixed = [&](const Operand& operand) {
    return operand.is_register && sole[operand.bits] && !varies[operand.bits];
  };
  const auto forward = [&](Operand& operand) {
    for (; is_fixed(operand); changed = true) operand = *sole[operand.bits];
  };
  for (CodeBlock& block : function.blocks) {
    for (Instruction& instruction : block.body) std::ranges::for_each(instruction.operands, forward);
    std::ranges::for_each(block.end.operands, forward);
  }
  for_each_edge(function, [&](Edge& edge) {
    for (Edge::Move& move : edge.moves) forward(move.from);
    std::erase_if(edge.moves, [&](const Edge::Move& move) { return is_fixed(move.to) || move.from == move.to; });
  });
  return changed;
}

void remove_unused(Function& function) {
  std::vector<std::vector<Operand>> needs(function.register_count);
  std::vector<Operand> work;
  const auto add = [](std::vector<Operand>& to, const std::vector<Operand>& more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  for (const CodeBlock& block : function.blocks) {
    for (const Instruction& instruction : block.body)
      add(is_removable(instruction) ? needs[instruction.results[0].bits] : work, instruction.operands);
    add(work, block.end.operands);
  }
  for_each_edge(function, [&](const Edge& edge) {
    for (const auto& [to, from] : edge.moves) needs[to.bits].push_back(from);
  });
  std::vector<bool> used(function.register_count);
  while (!work.empty()) {
    const Operand operand = work.back();
    work.pop_back();
    if (!operand.is_register || used[operand.bits]) continue;
    used[operand.bits] = true;
    add(work, needs[operand.bits]);
  }
  for (CodeBlock& block : function.blocks) {
    std::erase_if(block.body, [&](const Instruction& instruction) {
      return is_removable(instruction) && !used[instruction.results[0].bits];
    });
  }
  for_each_edge(function, [&](Edge& edge) {
    std::erase_if(edge.moves, [&](const Edge::Move& move) { return !used[move.to.bits]; });
  });
}

Operand after(const Edge& edge, Operand operand) {
  const auto move = std::ranges::find(edge.moves, operand, &Edge::Move::to);
  return move != edge.moves.end() ? move->from : operand;
}

// The first half of `a && b` or `a || b` goes straight to where its outcome leads.
void thread_short_circuits(Function& function, const std::vector<Loop>& loops) {
  for (CodeBlock& block : function.blocks) {
    if (block.end.kind != Terminator::Kind::Branch) continue;
    for (Edge& edge : block.end.edges) {
      const CodeBlock& join = function[edge.target];
      if (!join.body.empty() || join.end.kind != Terminator::Kind::Branch) continue;
      if (join.loop != block.loop || (join.loop != kNone<LoopId> && loops[index(join.loop)].header == edge.target))
        continue;
      const Operand outcome = after(edge, join.end.operands[0]);
      if (outcome.is_register || !join.end.operands[0].is_register) continue;
      Edge direct = join.end.edges[outcome.bits != 0 ? 0 : 1];
      for (Edge::Move& move : direct.moves) move.from = after(edge, move.from);
      for (const Edge::Move& move : edge.moves) {
        if (std::ranges::find(direct.moves, move.to, &Edge::Move::to) == direct.moves.end())
          direct.moves.push_back(move);
      }
      edge = std::move(direct);
    }
  }
}

// Whether the header's test rests on a register that the loop computes from its own earlier value.
class InductionSearch {
 public:
  InductionSearch(const Function& function, const Loop& loop) {
    for (uint32_t at = index(loop.header); at < index(loop.end); ++at) {
      for (const Instruction& instruction : function.blocks[at].body) {
        if (!only_yields_value(instruction.op)) continue;
        for (const Operand& operand : instruction.operands)
          add(instruction.results[0], operand, is_arithmetic(instruction.op) && operand.width > 1);
      }
      for (const Edge& edge : function.blocks[at].end.edges) {
        for (const auto& [to, from] : edge.moves) add(to, from, false);
      }
    }
  }

  bool finds(const Operand& test) const {
    if (!test.is_register) return false;
    return std::ranges::any_of(ancestors(test.bits), [&](uint64_t reg) {
      const auto [first, last] = sources_.equal_range(reg);
      return std::any_of(first, last, [&](const auto& entry) {
        return entry.second.is_arithmetic && ancestors(entry.second.reg).contains(reg);
      });
    });
  }

 private:
  struct Source {
    uint64_t reg = 0;
    bool is_arithmetic = false;
  };

  void add(const Operand& to, const Operand& from, bool is_arithmetic) {
    if (from.is_register) sources_.emplace(to.bits, Source{from.bits, is_arithmetic});
  }

  std::unordered_set<uint64_t> ancestors(uint64_t reg) const {
    std::unordered_set<uint64_t> seen{reg};
    for (std::vector<uint64_t> work{reg}; !work.empty();) {
      auto [entry, last] = sources_.equal_range(work.back());
      for (work.pop_back(); entry != last; ++entry) {
        if (seen.insert(entry->second.reg).second) work.push_back(entry->second.reg);
      }
    }
    return seen;
  }

  std::unordered_multimap<uint64_t, Source> sources_;
};

bool tests_barrier(const Function& function, const Loop& loop) {
  const auto blocks = std::span(function.blocks).subspan(index(loop.header), index(loop.end) - index(loop.header));
  return std::ranges::any_of(
      blocks, [](const CodeBlock& block) { return std::ranges::count(block.body, Op::Test, &Instruction::op) != 0; });
}

bool should_rotate(const Function& function, const Loop& loop) {
  const CodeBlock& header = function[loop.header];
  if (header.end.kind != Terminator::Kind::Branch || !std::ranges::all_of(header.body, is_removable)) return false;
  // A wait that begins by checking its barrier's address is only recognised while that address has one definition.
  const auto stops = [&](const Edge& edge) { return function[edge.target].only_stops(); };
  if (std::ranges::any_of(header.end.edges, stops) && tests_barrier(function, loop)) return false;
  const auto enters_body = [&](const Edge& edge) { return edge.target != loop.header && loop.contains(edge.target); };
  const auto leaves = [&](const Edge& edge) { return !loop.contains(edge.target); };
  return std::ranges::any_of(header.end.edges, enters_body) && std::ranges::any_of(header.end.edges, leaves) &&
         !InductionSearch(function, loop).finds(header.end.operands[0]);
}

// `while (test) body` becomes `if (test) do body while (test)`: what is tested no longer lives across iterations.
// Blocks that this adds are appended, so `origin` tells for each block where among the loops it lies.
void rotate(Function& function, const Loop& loop, std::vector<CodeBlockId>& origin) {
  const auto top = make_id<CodeBlockId>(function.blocks.size());
  const auto guard = make_id<CodeBlockId>(index(top) + 1);
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    if (loop.contains(origin[at])) continue;
    for (Edge& edge : function.blocks[at].end.edges) {
      if (edge.target == loop.header) edge.target = guard;
    }
  }
  // A header of its own, since the body may begin with another loop's.
  Terminator& test = function.blocks[index(loop.header)].end;
  Edge& body = test.edges[loop.contains(origin[index(test.edges[0].target)]) ? 0 : 1];
  CodeBlock first{
      .end = {.kind = Terminator::Kind::Jump, .edges = {Edge{std::exchange(body.target, top)}}, .site = test.site}};
  CodeBlock copy = function[loop.header];
  function.blocks.push_back(std::move(first));
  function.blocks.push_back(std::move(copy));
  origin.insert(origin.end(), 2, loop.header);
}

std::vector<Loop> loops_of(Function& function) {
  std::vector<Loop> loops;
  order_blocks(function, loops);
  return loops;
}

void rotate_loops(Function& function) {
  std::vector<Loop> loops = loops_of(function);
  std::erase_if(loops, [&](const Loop& loop) { return !should_rotate(function, loop); });
  std::vector<CodeBlockId> origin(function.blocks.size());
  for (size_t at = 0; at < origin.size(); ++at) origin[at] = make_id<CodeBlockId>(at);
  for (const Loop& loop : loops) rotate(function, loop, origin);
}

}  // namespace

void tidy(Function& function) {
  const std::vector<Loop> loops = loops_of(function);
  while (forward_fixed_registers(function)) {
  }
  remove_unused(function);
  thread_short_circuits(function, loops);
  rotate_loops(function);
}

}  // namespace gpubmc::frontend

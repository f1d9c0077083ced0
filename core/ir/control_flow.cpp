#include "core/ir/control_flow.hpp"

#include <algorithm>
#include <stdexcept>

namespace gpubmc {
namespace {

std::vector<CodeBlockId> reverse_postorder(const Function& function) {
  std::vector<CodeBlockId> order;
  std::vector<bool> seen(function.blocks.size());
  std::vector<std::pair<CodeBlockId, size_t>> stack{{CodeBlockId{}, 0}};
  seen[0] = true;
  while (!stack.empty()) {
    auto& [block, visited] = stack.back();
    const std::vector<Edge>& edges = function[block].end.edges;
    if (visited == edges.size()) {
      order.push_back(block);
      stack.pop_back();
      continue;
    }
    // Last edge first, so that the order follows the source.
    const CodeBlockId target = edges[edges.size() - ++visited].target;
    if (!seen[index(target)]) {
      seen[index(target)] = true;
      stack.emplace_back(target, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

void rearrange(Function& function, const std::vector<CodeBlockId>& order) {
  std::vector<CodeBlockId> new_id(function.blocks.size());
  std::vector<CodeBlock> blocks;
  for (const CodeBlockId old : order) {
    new_id[index(old)] = make_id<CodeBlockId>(blocks.size());
    blocks.push_back(std::move(function.blocks[index(old)]));
  }
  for (CodeBlock& block : blocks) {
    for (Edge& edge : block.end.edges) edge.target = new_id[index(edge.target)];
  }
  function.blocks = std::move(blocks);
}

// A loop is entered by an edge, so the entry block must not head one.
void separate_entry(Function& function) {
  if (predecessors(function)[0].empty()) return;
  const auto moved = make_id<CodeBlockId>(function.blocks.size());
  CodeBlock entry{.end = {.kind = Terminator::Kind::Jump, .edges = {Edge{}}}};
  std::swap(entry, function.blocks[0]);
  function.blocks.push_back(std::move(entry));
  for (CodeBlock& block : function.blocks) {
    for (Edge& edge : block.end.edges) {
      if (edge.target == CodeBlockId{}) edge.target = moved;
    }
  }
}

// The tree of natural loops: under each header, and under the entry, what lies directly inside, in order.
class Nesting {
 public:
  explicit Nesting(const Function& function)
      : inside_(function.blocks.size()), parent_(function.blocks.size()), is_header_(function.blocks.size()) {
    const auto sources = predecessors(function);
    const Dominators dominators(function);
    for (size_t at = function.blocks.size(); at-- > 1;) {
      const auto header = make_id<CodeBlockId>(at);
      for (const CodeBlockId latch : sources[at]) {
        if (latch < header) continue;
        if (!dominators.dominates(header, latch)) throw std::logic_error("irreducible loop in " + function.name);
        is_header_[at] = true;
        adopt(header, latch, sources);
      }
    }
    for (size_t at = 1; at < function.blocks.size(); ++at)
      inside_[index(parent_[at])].push_back(make_id<CodeBlockId>(at));
  }

  void lay_out(Function& function, CodeBlockId block, LoopId loop, std::vector<CodeBlockId>& order,
               std::vector<Loop>& loops) const {
    if (is_header_[index(block)]) {
      loops.push_back({.header = make_id<CodeBlockId>(order.size()), .parent = loop});
      loop = make_id<LoopId>(loops.size() - 1);
    }
    function.blocks[index(block)].loop = loop;
    order.push_back(block);
    for (const CodeBlockId member : inside_[index(block)]) lay_out(function, member, loop, order, loops);
    if (is_header_[index(block)]) loops[index(loop)].end = make_id<CodeBlockId>(order.size());
  }

 private:
  void adopt(CodeBlockId header, CodeBlockId latch, const std::vector<std::vector<CodeBlockId>>& sources) {
    std::vector<CodeBlockId> work{latch};
    while (!work.empty()) {
      CodeBlockId block = work.back();
      work.pop_back();
      while (parent_[index(block)] != CodeBlockId{}) block = parent_[index(block)];
      if (block == header) continue;
      parent_[index(block)] = header;
      work.insert(work.end(), sources[index(block)].begin(), sources[index(block)].end());
    }
  }

  std::vector<std::vector<CodeBlockId>> inside_;
  std::vector<CodeBlockId> parent_;
  std::vector<bool> is_header_;
};

}  // namespace

std::vector<std::vector<CodeBlockId>> predecessors(const Function& function) {
  std::vector<std::vector<CodeBlockId>> sources(function.blocks.size());
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    for (const Edge& edge : function.blocks[at].end.edges)
      sources[index(edge.target)].push_back(make_id<CodeBlockId>(at));
  }
  return sources;
}

// Back edges do not change the dominators of a reducible graph, so one pass over the forward edges is enough.
Dominators::Dominators(const Function& function) : immediate_(function.blocks.size(), kNone<CodeBlockId>) {
  for (size_t at = 0; at < function.blocks.size(); ++at) {
    for (const Edge& edge : function.blocks[at].end.edges) {
      if (index(edge.target) <= at) continue;
      CodeBlockId& common = immediate_[index(edge.target)];
      auto other = make_id<CodeBlockId>(at);
      if (common == kNone<CodeBlockId>) common = other;
      while (common != other) {
        CodeBlockId& later = common > other ? common : other;
        later = immediate(later);
      }
    }
  }
}

bool Dominators::dominates(CodeBlockId above, CodeBlockId below) const {
  while (below > above) below = immediate(below);
  return below == above;
}

void order_blocks(Function& function, std::vector<Loop>& loops) {
  separate_entry(function);
  rearrange(function, reverse_postorder(function));
  std::vector<CodeBlockId> order;
  Nesting(function).lay_out(function, CodeBlockId{}, kNone<LoopId>, order, loops);
  rearrange(function, order);
}

}  // namespace gpubmc

#include "encoder/unroll/compact_code.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

class Compactor {
 public:
  Compactor(const Code& code, FunctionId id, const Slice& slice)
      : code_(code), function_(code[id]), slice_(slice), own_(slice[id]) {}

  CompactFunction run() {
    result_.registers.resize(function_.register_count);
    for (size_t at = 0; at < function_.blocks.size(); ++at) {
      const Terminator& end = function_.blocks[at].end;
      CompactBlock block{.edge_count = static_cast<uint8_t>(end.edges.size())};
      for (const Instruction* instruction : own_.bodies[at]) block.body.push_back(compact(*instruction));
      fuse(block.body);
      if (end.kind == Terminator::Kind::Branch) block.condition = place_of(end.operands[0]);
      for (size_t side = 0; side < end.edges.size(); ++side)
        block.edges[side] = compact(make_id<CodeBlockId>(at), end.edges[side]);
      result_.blocks.push_back(std::move(block));
    }
    return std::move(result_);
  }

 private:
  uint32_t place_of(const Operand& operand) {
    if (operand.is_register) return operand.bits;
    const Term constant = Term::constant(operand.bits, operand.width);
    const auto [entry, is_new] = constants_.try_emplace(constant, result_.registers.size());
    if (is_new) result_.registers.push_back(constant);
    return entry->second;
  }

  CompactInstruction compact(const Instruction& whole) {
    using Kind = CompactInstruction::Kind;
    const AccessMode& mode = whole.access;
    const bool is_plain = !is_atomic(mode.order) && !mode.is_non_coherent && mode.barrier_use == BarrierUse::None;
    if (is_plain && ((whole.op == Op::Load && !slice_.needs_result(whole)) ||
                     (whole.op == Op::Store && !slice_.keeps_value(whole))))
      return {Kind::PlainAccess,
              whole.op,
              static_cast<uint8_t>(whole.access_size()),
              0,
              0,
              place_of(whole.object()),
              place_of(whole.offset()),
              0,
              &whole};
    if (!is_pure(whole.op) || whole.op == Op::Address) return {.whole = &whole};
    if (whole.op == Op::Float || whole.op == Op::Select) return {.kind = Kind::OtherPure, .whole = &whole};
    const Operand& result = whole.results[0];
    return {Kind::Integer,
            whole.op,
            result.width,
            whole.operands[0].width,
            index(result.reg()),
            place_of(whole.operands[0]),
            place_of(whole.operands.back()),
            mask_of(result.width),
            &whole};
  }

  void fuse(std::vector<CompactInstruction>& body) const {
    using Kind = CompactInstruction::Kind;
    const auto is = [&](size_t at, Op op) {
      return at < body.size() && body[at].kind == Kind::Integer && body[at].op == op && body[at].width == 64;
    };
    for (size_t at = 0; at < body.size(); ++at) {
      if (!(is(at, Op::SExt) || is(at, Op::ZExt)) || !is(at + 1, Op::Mul) || body[at + 1].first != body[at].result ||
          body[at + 1].second < function_.register_count)
        continue;
      body[at].kind = is(at + 2, Op::Add) && body[at + 2].second == body[at + 1].result ? Kind::Indexed : Kind::Scaled;
    }
  }

  CompactEdge compact(CodeBlockId from, const Edge& edge) {
    CompactEdge result{.target = edge.target};
    const LoopId loop = function_[from].loop;
    for (LoopId left = loop;
         left != kNone<LoopId> && !code_[left].contains(edge.target) && !function_[edge.target].only_stops();
         left = code_[left].parent)
      ++result.loops_left;
    for (const Edge::Move& move : edge.moves) {
      if (!own_.live[move.to.bits]) continue;
      const uint32_t source = place_of(move.from);
      if (std::ranges::find(result.moves, source, &CompactEdge::Move::to) != result.moves.end()) return result;
      result.moves.push_back({index(move.to.reg()), source});
    }
    if (function_[edge.target].loop != loop) return result;
    if (edge.target > from) result.kind = CompactEdge::Kind::Onward;
    if (edge.target <= from && !code_[loop].can_idle && code_[loop].has_exit) result.kind = CompactEdge::Kind::Back;
    return result;
  }

  const Code& code_;
  const Function& function_;
  const Slice& slice_;
  const Slice::FunctionSlice& own_;
  CompactFunction result_;
  std::map<Term, uint32_t> constants_;
};

}  // namespace

CompactFunction compact(const Code& code, FunctionId id, const Slice& slice) {
  return Compactor(code, id, slice).run();
}

}  // namespace gpubmc::encoder

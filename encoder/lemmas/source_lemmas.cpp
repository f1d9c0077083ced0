#include "encoder/lemmas/source_lemmas.hpp"

#include <algorithm>
#include <ranges>

namespace gpubmc::encoder {

bool drop_overwritten_sources(EncodingContext& encoding, CoherenceOrder& order, NodeId read,
                              std::vector<NodeId>& writes) {
  const Program& program = encoding.program;
  std::vector<NodeId> sure;  // made whenever the read is, to its address, and before it
  std::vector<NodeId> kept;
  for (const NodeId write : writes) {
    if (std::ranges::any_of(sure, [&](NodeId later) { return order.known_order(write, later) == true; })) continue;
    kept.push_back(write);
    if (encoding.classes.of(write) == encoding.classes.of(read) && order.known_order(write, read) == true &&
        encoding.terms.implies(program[read].guard, program[write].writes)) {
      sure.push_back(write);
    }
  }
  if (sure.empty()) return false;
  encoding.context.applied(Reduction::Subsumption, "overwritten sources left out", 1 + writes.size() - kept.size());
  writes = std::move(kept);
  return true;
}

void keep_updates_apart(EncodingContext& encoding, const ReadsFrom& reads_from, const Location& location) {
  const Program& program = encoding.program;
  std::map<std::pair<AddressClassId, NodeId>, std::vector<Term>> takers;
  for (const NodeId access : location.accesses) {
    const Node& update = program[access];
    if (!update.reads() || !update.may_supply() || reads_from.pieces(access).size() != 1) continue;
    for (const Source& source : reads_from.pieces(access)[0].sources) {
      const Term takes =
          update.writes == update.guard ? source.chosen : encoding.terms.both(source.chosen, update.writes);
      takers[{encoding.classes.of(access), source.write}].push_back(takes);
    }
  }
  for (const auto& [source, literals] : takers) encoding.formula.at_most_one(literals);
}

void order_sources_before_later_writes(EncodingContext& encoding, CoherenceOrder& order, const ReadsFrom& reads_from,
                                       const Location& location) {
  const Program& program = encoding.program;
  std::map<std::pair<AddressClassId, ThreadId>, NodeId> next_write;
  for (const auto& access : std::views::reverse(location.accesses)) {
    const std::pair where(encoding.classes.of(access), program[access].thread);
    const auto next = next_write.find(where);
    for (const Piece& piece : reads_from.pieces(access)) {
      for (const auto& [write, chosen] : piece.sources) {
        if (next != next_write.end() && write != kNone<NodeId>)
          encoding.formula.add({!chosen, !program[next->second].guard, order.before(write, next->second)});
      }
    }
    if (program[access].may_supply()) next_write[where] = access;
  }
}

}  // namespace gpubmc::encoder

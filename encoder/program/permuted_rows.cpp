#include "encoder/program/permuted_rows.hpp"

namespace gpubmc::encoder {
namespace {

constexpr int64_t kMaxOrigin = int64_t{1} << 60;

struct Multiple {
  const TermNode* read = nullptr;
  uint64_t stride = 1;
};

// None unless the term is exactly a multiple of one element of a permutation, below 2^60.
std::optional<Multiple> as_multiple(const Terms& terms, Term term) {
  if (term.is_constant() || term.addend != 0) return std::nullopt;
  const TermNode& node = terms[term];
  const auto [a, b, c] = node.arguments;
  if (node.reads_permutation())
    return a.is_constant() && a.addend <= node.last_offset() ? std::optional(Multiple{&node}) : std::nullopt;
  if (node.is(Op::ZExt)) return as_multiple(terms, a);
  std::optional<Multiple> inner = node.is(Op::Mul) && b.is_constant() ? as_multiple(terms, a) : std::nullopt;
  const uint64_t most = std::min<uint64_t>(mask_of(term.width), kMaxOrigin);
  if (!inner || b.addend > most / (inner->stride * inner->read->arguments[1].addend)) return std::nullopt;
  inner->stride *= b.addend;
  return inner;
}

}  // namespace

std::unordered_map<NodeId, PermutedPlace> places_in_permuted_rows(const Program& program) {
  if (!program.terms->has_permutation()) return {};
  std::vector<std::pair<NodeId, Multiple>> found;
  // Rows are taken to start at the least constant that is added to any.
  std::map<std::tuple<ObjectId, uint32_t, uint64_t>, int64_t> starts;
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const Node& node = program.nodes[at];
    const auto addend = static_cast<int64_t>(node.extent.offset.addend);
    if (node.kind != Node::Kind::Access || addend <= -kMaxOrigin || addend >= kMaxOrigin) continue;
    const std::optional<Multiple> row = as_multiple(*program.terms, node.extent.offset.base());
    if (!row) continue;
    found.emplace_back(make_id<NodeId>(at), *row);
    int64_t& start = starts.try_emplace({node.object, row->read->payload, row->stride}, addend).first->second;
    start = std::min(start, addend);
  }
  std::unordered_map<NodeId, PermutedPlace> places;
  for (const auto& [id, row] : found) {
    const Node& node = program[id];
    const auto addend = static_cast<int64_t>(node.extent.offset.addend);
    const auto stride = static_cast<int64_t>(row.stride);
    const int64_t column = (addend - starts.at({node.object, row.read->payload, row.stride})) % stride;
    if (column + node.extent.size > stride) continue;
    const auto element = static_cast<int64_t>(row.read->arguments[0].addend / (row.read->width / 8));
    places[id] = {make_id<ObjectId>(row.read->payload), stride, addend - column, stride * element + column};
  }
  return places;
}

}  // namespace gpubmc::encoder

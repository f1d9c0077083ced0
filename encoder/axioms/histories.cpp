#include "encoder/axioms/histories.hpp"

#include <algorithm>
#include <bit>

#include "core/support/invariant.hpp"
#include "encoder/formula/acyclic.hpp"

namespace gpubmc::encoder {
namespace {

// Each in the order of the addresses.
std::vector<History> overlapping_runs(const Program& program, const Location& location, Valuation& model) {
  std::vector<std::pair<int64_t, NodeId>> executed;
  for (const NodeId access : location.accesses) {
    if (model.holds(program[access].guard))
      executed.emplace_back(static_cast<int64_t>(model[program[access].extent.offset]), access);
  }
  std::ranges::sort(executed);
  std::vector<History> found;
  for (int64_t last_byte = 0; const auto& [offset, access] : executed) {
    const int64_t ends = std::min(offset, INT64_MAX - 8) + (program[access].extent.size - 1);
    const bool is_apart = found.empty() || offset > last_byte;
    if (is_apart) found.emplace_back();
    found.back().push_back(access);
    last_byte = is_apart ? ends : std::max(last_byte, ends);
  }
  return found;
}

// One triangle on each backward edge that has any. Short cycles make stronger clauses than one long cycle does.
void forbid_triangles(CoherenceOrder& order, const Successors& graph, const History& history) {
  const size_t count = graph.size();
  const size_t words = (count + 63) / 64;
  std::vector<uint64_t> later(count * words);
  std::vector<uint64_t> earlier(count * words);
  for (Vertex a = 0; a < count; ++a) {
    for (const Vertex b : graph[a]) {
      later[a * words + b / 64] |= uint64_t{1} << b % 64;
      earlier[b * words + a / 64] |= uint64_t{1} << a % 64;
    }
  }
  for (Vertex a = 0; a < count; ++a) {
    for (const Vertex b : graph[a]) {
      for (size_t word = 0; a > b && word < words; ++word) {
        const uint64_t closing = later[b * words + word] & earlier[a * words + word];
        if (closing == 0) continue;
        order.forbid_cycle(std::array{history[a], history[b], history[64 * word + std::countr_zero(closing)]});
        break;
      }
    }
  }
}

// Puts the history in the model's order. False if that has a cycle, which is then forbidden.
bool sort_history(Formula& formula, CoherenceOrder& order, Valuation& model, History& history) {
  std::ranges::sort(history);
  const size_t count = history.size();
  Successors graph(count);
  for (Vertex a = 0; a < count; ++a) {
    formula.budget().check();
    for (Vertex b = a + 1; b < count; ++b) {
      if (const auto is_before = order.modelled_order(model, history[a], history[b]))
        graph[*is_before ? a : b].push_back(*is_before ? b : a);
    }
  }
  const std::vector<Vertex> sorted = topological_order(graph);
  const auto accesses = [&](const std::vector<Vertex>& vertices) {
    std::vector<NodeId> found;
    found.reserve(vertices.size());
    for (const Vertex vertex : vertices) found.push_back(history[vertex]);
    return found;
  };
  if (sorted.size() == count) {
    history = accesses(sorted);
    return true;
  }
  const uint64_t clauses = formula.size();
  forbid_triangles(order, graph, history);
  if (formula.size() == clauses) order.forbid_cycle(accesses(find_cycle(graph, sorted)));
  return false;
}

// Each read must take the last write before it.
void check_sources(const Program& program, ReadsFrom& reads_from, Valuation& model, const History& history) {
  for (size_t at = 0; at < history.size(); ++at) {
    for (const Piece& piece : reads_from.pieces(history[at])) {
      const auto earlier = std::span(history).first(at);
      const auto last = std::find_if(earlier.rbegin(), earlier.rend(), [&](NodeId access) {
        return !program[access].is_silent && model.holds(program[access].writes) &&
               share_a_byte(model, program[access].extent, piece.extent);
      });
      for (const Source& source : piece.sources) {
        if (source.write == kNone<NodeId> || !model.holds(source.chosen)) continue;
        invariant(last != earlier.rend(), "a read's source comes before it");
        if (source.write != *last) reads_from.forbid_between(history[at], piece, source, *last);
      }
    }
  }
}

}  // namespace

std::vector<History> checked_histories(EncodingContext& encoding, Communication& communication,
                                       const Location& location, Valuation& model) {
  std::vector<History> found = overlapping_runs(encoding.program, location, model);
  for (History& history : found) {
    if (sort_history(encoding.formula, communication.order, model, history))
      check_sources(encoding.program, communication.reads_from, model, history);
  }
  return found;
}

}  // namespace gpubmc::encoder

// The cubic part: no cycle in the order of a location, and no write between a read and its source.
#include <algorithm>
#include <bit>
#include <ranges>

#include "encoder/axioms/communication.hpp"

namespace gpubmc::encoder {
namespace {

// Once a location has needed this share of its clauses, it gets the rest.
constexpr uint64_t kShareBeforeAll = 100;
constexpr size_t kMaxSpeltOut = 64;

bool share_a_byte(Valuation& model, const Extent& a, const Extent& b) {
  const uint64_t gap = model[a.offset] - model[b.offset];
  return gap < b.size || 0 - gap < a.size;
}

}  // namespace

// An order that is known without the solver holds only between accesses that turn out to be bound.
void Communication::forbid_cycle(std::span<const NodeId> cycle) {
  std::vector<Term> clause;
  for (size_t at = 0; at < cycle.size(); ++at) {
    const NodeId from = cycle[at];
    const NodeId to = cycle[(at + 1) % cycle.size()];
    const Term step = before(from, to);
    if (step == kFalse) return;
    clause.push_back(!step);
    if (step == kTrue && cohorts_.of(from) != cohorts_.of(to))
      clause.insert(clause.end(), {!program_[from].guard, !program_[to].guard, !are_bound(from, to)});
  }
  formula_.add(clause);
}

void Communication::forbid_between(NodeId read, const Piece& piece, const Source& source, NodeId other) {
  const Term hits = covers(other, piece.extent);
  if (hits == kFalse) return;
  formula_.add({!source.chosen, !program_[other].writes, !hits, before(other, source.write), before(read, other)});
}

void Communication::spell_out(Location& location) {
  location.is_spelt_out = true;
  for (const NodeId a : location.accesses) {
    formula_.budget().check();
    const std::vector<NodeId> others = rivals(a);
    for (const NodeId b : others) {
      for (const NodeId c : others) {
        if (a < b && a < c && b != c && overlap(b, c) != kFalse) forbid_cycle(std::array{a, b, c});
      }
      if (!program_[b].may_supply()) continue;
      for (const Piece& piece : pieces(a)) {
        for (const Source& source : piece.sources) {
          if (source.write != kNone<NodeId> && source.write != b) forbid_between(a, piece, source, b);
        }
      }
    }
  }
}

// The triangles that most proofs about a large location turn on: a write that follows a read in its thread follows the
// read's source too.
void Communication::extend_known_steps(const Location& location) {
  std::map<std::pair<CohortId, ThreadId>, NodeId> next_write;
  for (const auto& access : std::views::reverse(location.accesses)) {
    const std::pair where(cohorts_.of(access), program_[access].thread);
    const auto next = next_write.find(where);
    for (const Piece& piece : pieces(access)) {
      for (const auto& [write, chosen] : piece.sources) {
        if (next != next_write.end() && write != kNone<NodeId>)
          formula_.add({!chosen, !program_[next->second].guard, before(write, next->second)});
      }
    }
    if (program_[access].may_supply()) next_write[where] = access;
  }
}

// Nothing if the formula has not spoken of the pair yet.
std::optional<bool> Communication::modelled_order(Valuation& model, NodeId a, NodeId b) {
  if (!share_a_byte(model, program_[a].extent, program_[b].extent)) return std::nullopt;
  if (const auto known = known_order(a, b)) {
    return cohorts_.of(a) == cohorts_.of(b) || model.holds(are_bound(a, b)) ? known : std::nullopt;
  }
  const auto inverted = inversions_.find(pair_key(a, b));
  if (inverted == inversions_.end()) return std::nullopt;
  return model.holds(inverted->second) != (a < b);
}

bool Communication::sort_history(Valuation& model, std::vector<NodeId>& history) {
  std::ranges::sort(history);
  const size_t count = history.size();
  Successors graph(count);
  for (Vertex a = 0; a < count; ++a) {
    formula_.budget().check();
    for (Vertex b = a + 1; b < count; ++b) {
      if (const auto order = modelled_order(model, history[a], history[b]))
        graph[*order ? a : b].push_back(*order ? b : a);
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
  // One triangle on each edge that has any.
  const size_t words = (count + 63) / 64;
  std::vector<uint64_t> later(count * words);
  std::vector<uint64_t> earlier(count * words);
  for (Vertex a = 0; a < count; ++a) {
    for (const Vertex b : graph[a]) {
      later[a * words + b / 64] |= uint64_t{1} << b % 64;
      earlier[b * words + a / 64] |= uint64_t{1} << a % 64;
    }
  }
  const uint64_t clauses = formula_.size();
  for (Vertex a = 0; a < count; ++a) {
    for (const Vertex b : graph[a]) {
      for (size_t word = 0; a > b && word < words; ++word) {
        const uint64_t closing = later[b * words + word] & earlier[a * words + word];
        if (closing == 0) continue;
        forbid_cycle(std::array{history[a], history[b], history[64 * word + std::countr_zero(closing)]});
        break;
      }
    }
  }
  if (formula_.size() == clauses) forbid_cycle(accesses(find_cycle(graph, sorted)));
  return false;
}

void Communication::check_sources(Valuation& model, const std::vector<NodeId>& history) {
  for (size_t at = 0; at < history.size(); ++at) {
    for (const Piece& piece : pieces(history[at])) {
      const auto earlier = std::span(history).first(at);
      const auto last = std::find_if(earlier.rbegin(), earlier.rend(), [&](NodeId access) {
        return !program_[access].is_copy && model.holds(program_[access].writes) &&
               share_a_byte(model, program_[access].extent, piece.extent);
      });
      for (const Source& source : piece.sources) {
        if (source.write != kNone<NodeId> && model.holds(source.chosen) && source.write != *last)
          forbid_between(history[at], piece, source, *last);
      }
    }
  }
}

std::optional<std::vector<std::vector<NodeId>>> Communication::histories(Valuation& model) {
  if (choose_all_sources()) return std::nullopt;
  const uint64_t clauses = formula_.size();
  std::vector<std::vector<NodeId>> found;
  for (Location& location : locations_) {
    const uint64_t clauses_before = formula_.size();
    std::vector<std::pair<int64_t, NodeId>> executed;
    for (const NodeId access : location.accesses) {
      if (model.holds(program_[access].guard))
        executed.emplace_back(static_cast<int64_t>(model[program_[access].extent.offset]), access);
    }
    std::ranges::sort(executed);
    const size_t first = found.size();
    for (int64_t last_byte = 0; const auto& [offset, access] : executed) {
      const int64_t ends = std::min(offset, INT64_MAX - 8) + (program_[access].extent.size - 1);
      const bool is_apart = found.size() == first || offset > last_byte;
      if (is_apart) found.emplace_back();
      found.back().push_back(access);
      last_byte = is_apart ? ends : std::max(last_byte, ends);
    }
    for (std::vector<NodeId>& history : std::span(found).subspan(first)) {
      if (sort_history(model, history)) check_sources(model, history);
    }
    location.lemmas += formula_.size() - clauses_before;
    const uint64_t size = location.accesses.size();
    if (!location.is_spelt_out && size <= kMaxSpeltOut && location.lemmas * kShareBeforeAll > size * size * size)
      spell_out(location);
  }
  if (formula_.size() != clauses) return std::nullopt;
  return found;
}

}  // namespace gpubmc::encoder

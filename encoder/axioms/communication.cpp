#include "encoder/axioms/communication.hpp"

#include <algorithm>

#include "encoder/axioms/histories.hpp"
#include "encoder/axioms/shortcuts.hpp"

namespace gpubmc::encoder {
namespace {

// Once models have broken one in so many of a location's cubic clauses, adding the rest is cheaper than going on.
constexpr uint64_t kShareBeforeAll = 100;

// PTX's axioms take a cubic number of clauses for each location, and a copy of the program's graph for each access.
constexpr uint64_t kMaxPtxClauses = 3'000'000;

void require_small(const Program& program, const Locations& locations) {
  const auto is_fence = [](const Node& node) { return node.kind == Node::Kind::Fence; };
  const uint64_t fences = std::ranges::count_if(program.nodes, is_fence);
  uint64_t graph = program.nodes.size() + fences * fences;
  uint64_t accesses = 0;
  double clauses = 0;
  for (const Location& location : locations.all()) {
    const uint64_t size = location.accesses.size();
    accesses += size;
    graph += size * size;
    clauses += static_cast<double>(size) * static_cast<double>(size * size);
  }
  if (clauses + static_cast<double>(accesses) * static_cast<double>(graph) > kMaxPtxClauses) {
    throw LimitReached("the launch is too large for the direct encoding of PTX's model, with " +
                       std::to_string(accesses) + " contended accesses and " + std::to_string(fences) +
                       " fences; check a smaller one");
  }
}

}  // namespace

Communication::Communication(EncodingContext& encoding)
    : locations(encoding),
      order(encoding, locations),
      reads_from(encoding, locations, order),
      encoding_(encoding),
      progress_(locations.all().size()) {
  encoding.shortcuts.after_order(encoding, locations, order);
  if (!encoding.options.rules().has_total_coherence) {
    require_small(encoding.program, locations);
    for (size_t at = 0; at < progress_.size(); ++at) choose_sources(at);
    return;
  }
  // `sw` is built once, from the sources of the atomic reads, so those cannot wait.
  const auto can_wait = [&](NodeId access) {
    const Node& node = encoding.program[access];
    return !node.reads() || !node.is_atomic() || encoding.shortcuts.is_summarised(access);
  };
  for (size_t at = 0; at < progress_.size(); ++at) {
    const Location& location = locations.all()[at];
    if (is_small(location) || !std::ranges::all_of(location.accesses, can_wait)) choose_sources(at);
  }
}

bool Communication::is_small(const Location& location) const {
  const Options& options = encoding_.options;
  if (!options.rules().has_total_coherence) return false;
  return options.encoding == Encoding::Eager || location.accesses.size() <= options.thresholds.small_location;
}

void Communication::choose_sources(size_t location) {
  const Location& own = locations.all()[location];
  progress_[location].has_sources = true;
  for (const NodeId access : own.accesses) {
    if (encoding_.program[access].reads()) reads_from.choose_sources(access);
  }
  encoding_.shortcuts.after_sources(own, reads_from, is_small(own));
  if (is_small(own)) complete(location);
}

void Communication::complete(size_t location) {
  progress_[location].is_complete = true;
  for (const NodeId access : locations.all()[location].accesses) {
    encoding_.context.budget.check();
    order.forbid_triangles(access);
    reads_from.forbid_all_between(access);
  }
}

bool Communication::choose_all_sources() {
  const bool had_all = std::ranges::all_of(progress_, &Progress::has_sources);
  for (size_t at = 0; at < progress_.size(); ++at) {
    if (!progress_[at].has_sources) choose_sources(at);
  }
  return !had_all;
}

std::optional<std::vector<History>> Communication::histories(Valuation& model) {
  if (choose_all_sources()) return std::nullopt;
  const Formula& formula = encoding_.formula;
  const uint64_t clauses = formula.size();
  std::vector<History> found;
  for (size_t at = 0; at < progress_.size(); ++at) {
    const Location& location = locations.all()[at];
    const uint64_t clauses_before = formula.size();
    std::ranges::move(checked_histories(encoding_, *this, location, model), std::back_inserter(found));
    Progress& progress = progress_[at];
    progress.clauses_needed += formula.size() - clauses_before;
    const uint64_t size = location.accesses.size();
    if (!progress.is_complete && size <= encoding_.options.thresholds.completed_location &&
        progress.clauses_needed * kShareBeforeAll > size * size * size) {
      complete(at);
    }
  }
  if (formula.size() != clauses) return std::nullopt;
  return found;
}

}  // namespace gpubmc::encoder

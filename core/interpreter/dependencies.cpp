#include "core/interpreter/dependencies.hpp"

#include <span>

namespace gpubmc {

Origin Dependencies::join(Origin a, Origin b) {
  if (a == Origin{} || a == b) return b;
  if (b == Origin{}) return a;
  parents_.emplace_back(a, b);
  return make_id<Origin>(parents_.size() - 1);
}

Origin Dependencies::add(EventId access, Origin on) {
  parents_.emplace_back(on, Origin{});
  return accesses_[access] = make_id<Origin>(parents_.size() - 1);
}

bool Dependencies::is_grounded(const Execution& execution) const {
  Relation order(parents_.size());
  for (size_t vertex = 1; vertex < parents_.size(); ++vertex) {
    order.add(index(parents_[vertex].first), vertex);
    order.add(index(parents_[vertex].second), vertex);
  }
  for (const auto& [id, vertex] : accesses_) {
    const Event& read = execution[id];
    if (read.kind != EventKind::Read) continue;
    for (const EventId source : std::span(read.sources).first(read.size)) {
      if (source != kInitialValue) order.add(index(accesses_.at(source)), index(vertex));
    }
  }
  return order.acyclic();
}

}  // namespace gpubmc

#include "core/model/release_sequences.hpp"

#include <algorithm>

namespace gpubmc {

void ReleaseSequences::add(EventId event) {
  const Event& added = execution_[event];
  if ((added.kind == EventKind::Write || added.kind == EventKind::Fence) && releases(added.order)) {
    releases_[added.thread].push_back(event);
    if (added.kind == EventKind::Fence) fences_[added.thread].push_back(event);
  }
}

EventId ReleaseSequences::inclusive_source(EventId read) const {
  const Event& reader = execution_[read];
  const EventId source = reader.sources[0];
  if (source == kInitialValue ||
      std::count(reader.sources.begin(), reader.sources.begin() + reader.size, source) != reader.size) {
    return kNone<EventId>;
  }
  return same_extent(execution_[source], reader) && continues_sequence(execution_[source], reader) ? source
                                                                                                   : kNone<EventId>;
}

void ReleaseSequences::add_heads(EventId write, std::vector<EventId>& found) const {
  const Event& member = execution_[write];
  // A thread's earlier steps of a barrier are members of the sequence themselves.
  const bool is_step = gpubmc::is_step(member.barrier_use);
  if (is_step && releases(member.order)) found.push_back(write);
  const auto& candidates = is_step ? fences_ : releases_;
  const auto earlier = candidates.find(member.thread);
  if (earlier == candidates.end()) return;
  FenceClasses classes;
  for (auto at = std::ranges::upper_bound(earlier->second, write); at != earlier->second.begin();) {
    const Event& head = execution_[*--at];
    if ((head.kind == EventKind::Fence || same_extent(head, member)) && classes.is_first_like(head))
      found.push_back(*at);
  }
}

std::vector<EventId> ReleaseSequences::heads(EventId read, EventId known) const {
  std::vector<EventId> found;
  // The count ends the walk in a candidate execution whose updates read from each other in a circle.
  size_t remaining = execution_.events.size();
  for (EventId write = inclusive_source(read); write != kNone<EventId> && write != known && remaining-- > 0;) {
    add_heads(write, found);
    write = execution_[write].is_update ? inclusive_source(make_id<EventId>(index(write) - 1)) : kNone<EventId>;
  }
  return found;
}

}  // namespace gpubmc

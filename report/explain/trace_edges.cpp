// Finds the edges between the events of a trace, for its picture. There are none for program order, which the picture
// shows by giving each thread a column.
#include <algorithm>

#include "report/explain/barrier_states.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

// A trace shows a read-modify-write as its Write. This gives its Read, and for any other event the event itself.
const Event& reading_half(const Execution& execution, EventId id) {
  return execution.events[index(id) - (execution[id].is_update ? 1 : 0)];
}

bool leave_together(const Event& a, const Event& b) {
  return a.kind == EventKind::Depart && b.kind == EventKind::Depart && a.sync_point == b.sync_point;
}

std::optional<Link::Kind> direct_link(const Execution& execution, EventId from, EventId to) {
  const Event& first = execution[from];
  const Event& second = reading_half(execution, to);
  if (leave_together(first, second)) {
    return from < to ? std::optional(Link::Kind::SameBarrier) : std::nullopt;
  }
  if (second.kind == EventKind::Read &&
      std::count(second.sources.begin(), second.sources.begin() + second.size, from) != 0) {
    return Link::Kind::ReadsFrom;
  }
  const bool is_overwritten = first.kind == EventKind::Read && execution[to].kind == EventKind::Write &&
                              overlap(first, second) && execution.co_before(first.sources[0], to);
  return is_overwritten && to < from ? std::optional(Link::Kind::Misses) : std::nullopt;
}

// The edges of an agent: from its issue to the first of its events that is shown, and from the last to a wait.
std::optional<Link::Kind> agent_link(const Execution& execution, const std::vector<EventId>& events, size_t from,
                                     size_t to, bool is_ordered) {
  const Event& first = execution[events[from]];
  const Event& second = execution[events[to]];
  const auto shows = [&](size_t begin, size_t end, ThreadId thread) {
    return std::ranges::any_of(std::span(events).subspan(begin, end - begin),
                               [&](EventId id) { return execution[id].thread == thread; });
  };
  if (is_operation(second.agent) && issue_of(execution, second.thread) == events[from] && !shows(0, to, second.thread))
    return Link::Kind::Issues;
  if (!is_operation(first.agent) || second.kind != EventKind::Await || second.queue != traits(first.agent).queue ||
      shows(from + 1, events.size(), first.thread))
    return std::nullopt;
  const EventId issue = issue_of(execution, first.thread);
  const bool is_issuers = traits(first.agent).is_of_warp ? execution[issue].place == second.place
                                                         : execution[issue].thread == second.thread;
  if (!is_issuers || events[to] < issue) return std::nullopt;
  return is_ordered ? Link::Kind::Completes : Link::Kind::InFlight;
}

// An agent that only publishes initialisations is drawn as its issuer.
ThreadId column_of(const Execution& execution, const Event& event) {
  return is_by_agent(event) && !is_operation(event.agent) ? execution.grid_of(event.thread).origin.issuer
                                                          : event.thread;
}

}  // namespace

std::vector<Link> links_between(const Finding& finding, const Axioms& axioms, const std::vector<EventId>& events,
                                const Narrator& narrator) {
  const Execution& execution = *finding.execution;
  const Relation& hb =
      axioms.happens_before(finding.events.empty() ? Space::Global : execution[finding.events[0]].space);
  std::vector<EventSet> after(events.size());
  std::ranges::transform(events, after.begin(), [&](EventId id) { return hb.closure(hb.only(id)); });
  const auto is_racing = [&](EventId id) {
    return is_race(finding.kind) &&
           (narrator.whole(finding.events[0]) == id || narrator.whole(finding.events[1]) == id);
  };
  // An edge into a departure says nothing new if the picture shows both threads at that barrier.
  const auto shows_both_at = [&](EventId departure, ThreadId other) {
    return std::ranges::any_of(events, [&](EventId id) {
      return execution[id].thread == other && leave_together(execution[id], execution[departure]);
    });
  };
  std::vector<Link> links;
  for (size_t from = 0; from < events.size(); ++from) {
    for (size_t to = 0; to < events.size(); ++to) {
      if (column_of(execution, execution[events[from]]) == column_of(execution, execution[events[to]])) continue;
      if (const auto kind = agent_link(execution, events, from, to, after[from][index(events[to])])) {
        links.push_back({from, to, *kind});
        continue;
      }
      if (is_racing(events[from]) && is_racing(events[to])) {
        if (from < to) links.push_back({from, to, Link::Kind::Race});
        continue;
      }
      bool is_direct_hb = after[from][index(events[to])] && !shows_both_at(events[to], execution[events[from]].thread);
      for (size_t via = 0; via < events.size(); ++via) {
        is_direct_hb = is_direct_hb && !(after[from][index(events[via])] && after[via][index(events[to])]);
      }
      const std::optional<Link::Kind> kind =
          is_direct_hb ? Link::Kind::Synchronises : direct_link(execution, events[from], events[to]);
      if (kind) links.push_back({from, to, *kind});
    }
  }
  return links;
}

}  // namespace gpubmc::report

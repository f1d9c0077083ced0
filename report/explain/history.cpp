#include "report/explain/history.hpp"

namespace gpubmc::report {

EventId issue_of(const Execution& execution, ThreadId agent) {
  const EventId start = execution.threads.at(agent).first_event;
  if (start == kNoEvent || execution[start].sync_point == kNone<SyncPointId>) return kNoEvent;
  return execution.sync_points[index(execution[start].sync_point)].before[0];
}

ThreadId agent_of(const Execution& execution, EventId issue) {
  const EventId start = first_after(execution, issue, [&](const Event& event) {
    return event.kind == EventKind::Start && is_by_agent(event) && issue_of(execution, event.thread) == issue;
  });
  return start == kNoEvent ? kNone<ThreadId> : execution[start].thread;
}

EventId origin_of(const Execution& execution, EventId event) {
  const EventId issue = is_by_agent(execution[event]) ? issue_of(execution, execution[event].thread) : kNoEvent;
  return issue == kNoEvent ? event : issue;
}

ThreadId launch_of(const Execution& execution, ThreadId thread) { return execution.grid_of(thread).launch(); }

}  // namespace gpubmc::report

// Looks up what a thread did before or after an event, and what ties an agent to its issuer. Each answer is kNoEvent if
// the execution, which may be a prefix, has no such event.
#pragma once

#include "core/execution/execution.hpp"

namespace gpubmc::report {

inline constexpr EventId kNoEvent = kNone<EventId>;

// Among all threads' events, leaving out the one given. With kNoEvent the search begins at the execution's end.
template <class Test>
EventId last_before(const Execution& execution, EventId end, Test test) {
  for (size_t at = std::min<size_t>(index(end), execution.events.size()); at-- > 0;) {
    if (test(execution.events[at])) return make_id<EventId>(at);
  }
  return kNoEvent;
}

template <class Test>
EventId first_after(const Execution& execution, EventId begin, Test test) {
  for (size_t at = size_t{index(begin)} + 1; at < execution.events.size(); ++at) {
    if (test(execution.events[at])) return make_id<EventId>(at);
  }
  return kNoEvent;
}

inline EventId id_of(const Execution& execution, const Event& event) {
  return make_id<EventId>(&event - execution.events.data());
}

inline bool is_by_agent(const Event& event) { return event.agent != AgentKind::None; }
// An agent that stands for an operation of the program's. The others only publish the initialisation of barriers.
inline bool is_operation(AgentKind kind) { return kind != AgentKind::None && kind < AgentKind::Init; }

EventId issue_of(const Execution& execution, ThreadId agent);
// The agent that an Issue starts, or kNone if it has not begun.
ThreadId agent_of(const Execution& execution, EventId issue);
// The Issue of an agent's event. Any other stands for itself.
EventId origin_of(const Execution& execution, EventId event);
// The first thread of the launch that the thread, or its issuer, is part of.
ThreadId launch_of(const Execution& execution, ThreadId thread);

}  // namespace gpubmc::report

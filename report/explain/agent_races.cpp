// Explains a race in which an agent takes part. Either access may have been meant to come first, and the order of the
// execution does not tell which. So the likely slips are tried in turn: a missing proxy fence, a wait that covers less
// than its author thinks, a stage that is released too early, and an operation that is simply still in flight.
#include <fmt/format.h>

#include <algorithm>

#include "core/model/proxies.hpp"
#include "report/explain/barrier_states.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

constexpr uint64_t kMostStages = 16;

// One reading of the race: `first` was meant to be over before `second` begins.
class Reading {
 public:
  Reading(const Narrator& narrator, const Axioms& axioms, EventId first, EventId second)
      : narrator_(narrator),
        axioms_(axioms),
        execution_(narrator.execution()),
        first_id_(first),
        second_id_(second),
        first_(execution_[first]),
        second_(execution_[second]),
        issue_id_(origin_of(execution_, first)),
        issue_(execution_[issue_id_]),
        start_id_(origin_of(execution_, second)),
        start_(execution_[start_id_]),
        earlier_(executed_before(execution_, axioms, start_id_)) {}

  // The accesses are ordered, but by different proxies.
  std::vector<Cause> missing_fence() const {
    const Needed asked = needed(accessor_of(first_), accessor_of(second_), execution_.is_strict);
    if (asked != Needed::Fence || !axioms_.happens_before(first_id_, second_id_, first_.space)) return {};
    const Relation& hb = axioms_.happens_before(first_.space);
    const EventSet after = hb.closure(hb.only(first_id_));
    EventSet before = hb.only(start_id_);
    for (const EventId arrival : gpubmc::issue_of(execution_, second_).before) before[index(arrival)] = true;
    before = hb.closure(before, Direction::Backward);
    const auto fence = [&](auto test) {
      return last_before(execution_, kNoEvent, [&](const Event& event) {
        return event.kind == EventKind::ProxyFence && test(event, index(id_of(execution_, event)));
      });
    };
    const std::string_view space = first_.space == Space::Shared ? "shared" : "global";
    if (const EventId wrong = fence([&](const Event&, size_t at) { return after[at] && before[at]; });
        wrong != kNoEvent) {
      return {cause("proxy-fence-space", wrong, "this proxy fence is for {} memory only, and {} is in {} memory",
                    first_.space == Space::Shared ? "global" : "shared", narrator_.element(first_), space)};
    }
    std::vector<Cause> causes{
        cause("no-proxy-fence", start_id_,
              "this {} uses the async proxy, and no proxy fence (`fence.proxy.async`) for {} memory lies between the "
              "{} and it",
              kind_of(second_), space, first_.kind == EventKind::Write ? "write" : "read")};
    const EventId misplaced = fence([&](const Event& event, size_t at) {
      return before[at] && event.thread == start_.thread && event.thread != first_.thread;
    });
    if (misplaced != kNoEvent) {
      causes.push_back(cause("proxy-fence-too-early", misplaced,
                             "this proxy fence does not come after the access of {}: either that thread fences before "
                             "it synchronises, or the issuer does afterwards",
                             narrator_.thread(first_).text));
    }
    return causes;
  }

  // The second thread has waited for the same group of its own.
  std::vector<Cause> waits_only_for_own() const {
    if (!is_queued() || owns_queue(start_)) return {};
    const EventId wait = last_before(execution_, start_id_, [&](const Event& event) {
      return event.thread == start_.thread && is_wait_on_queue(event);
    });
    if (wait == kNoEvent || !is_covered_by(execution_[wait]) || issue_.place.block != start_.place.block) return {};
    const auto is_known_wait = [&](const Event& event) {
      return owns_queue(event) && is_wait_on_queue(event) && is_covered_by(event) && is_earlier(event);
    };
    if (first_after(execution_, issue_id_, is_known_wait) != kNoEvent) return {};
    const bool is_of_warp = traits(first_.agent).is_of_warp;
    return {cause("wait-covers-only-issuer", wait,
                  "{} covers only what the {} itself has issued, and no barrier lies between the wait of {} and this "
                  "access",
                  spell_wait(execution_[wait]), is_of_warp ? "warp" : "thread",
                  is_of_warp ? narrator_.warp(issue_.thread) : narrator_.thread(issue_).text)};
  }

  // The first operation was issued before the second access began, and nothing makes it end.
  std::vector<Cause> in_flight() const {
    if (!is_operation(first_.agent) || first_.agent == AgentKind::Matrix) return {};
    const EventId known = last_known();
    if (known == kNoEvent) return {};
    const EventId signalled = signals_itself() ? kNoEvent : signal_after_copy();
    if (signals_itself() || (signalled != kNoEvent && !has_group_waits())) return unseen_phase();
    std::vector<Cause> causes = uncovered(known);
    const Event& exit = execution_[known];
    if (!causes.empty() && is_barrier_step(exit) && exit.thread != start_.thread) {
      causes.push_back(cause("released-in-flight", known, "this {} releases the memory before the {} has finished",
                             narrator_.noun(known), kind_of(first_)));
    }
    return causes;
  }

  // The second thread has waited at the barrier that the first operation signals, but not for that operation.
  std::vector<Cause> wrong_phase() const {
    const std::optional<Signal> signal = signal_of_first();
    if (!signal) return {};
    const EventId test = last_test(*signal->step);
    if (test == kNoEvent) return {};
    const uint32_t seen = phase_seen(execution_[test]);
    const std::string barrier = narrator_.barrier(execution_[test]);
    if (axioms_.happens_before(first_id_, test, first_.space)) return {};
    if (seen > signal->phase && signal->expectation != kNoEvent) {
      return {cause("too-few-bytes", signal->expectation,
                    "phase {} of {} completes without the {}: it expects only {}, and other copies can deliver those",
                    signal->phase, barrier, kind_of(first_), counted(expected_bytes(*signal), "byte"))};
    }
    if (seen > signal->phase) return {};
    return {cause("wrong-phase", test, "this wait is satisfied {}, and the {} counts towards phase {}",
                  seen == 0 ? fmt::format("before any phase of {} has completed", barrier)
                            : fmt::format("by phase {} of {}", seen - 1, barrier),
                  kind_of(first_), signal->phase)};
  }

  // The first access is a thread's, and nothing makes it come before the issue of the second.
  std::vector<Cause> not_before_issue() const {
    if (!is_operation(second_.agent) || is_operation(first_.agent)) return {};
    const std::string_view access = first_.kind == EventKind::Write ? "write" : "read";
    if (second_.agent == AgentKind::Matrix) {
      return {cause("any-lane", start_id_,
                    "any lane of the warp may make this access, and no barrier orders the {} of {} with every lane",
                    access, narrator_.thread(first_).text)};
    }
    return {cause("issued-too-early", start_id_,
                  "no barrier or signal lies between the {} of {} and the issue of this {}", access,
                  narrator_.thread(first_).text, kind_of(second_))};
  }

  std::vector<Cause> unseen_phase() const {
    const std::optional<Signal> signal = signal_of_first();
    if (!signal) return {cause("no-wait", issue_id_, "nothing waits for this {} before the access", kind_of(first_))};
    if (std::vector<Cause> causes = wrong_phase(); !causes.empty()) return causes;
    return {cause("no-wait", issue_id_,
                  "this {} counts towards phase {} of {}, and no wait for that phase comes before the other access",
                  kind_of(first_), signal->phase, narrator_.barrier(*signal->step))};
  }

 private:
  // Where an operation reports its end. The execution may stop before it does, and its issuer's last expectation of
  // bytes then tells.
  struct Signal {
    const Event* step = nullptr;
    uint32_t phase = 0;
    EventId expectation = kNoEvent;
  };

  template <class... Parts>
  Cause cause(std::string_view code, EventId at, fmt::format_string<Parts...> text, Parts&&... parts) const {
    return {code, fmt::format(text, std::forward<Parts>(parts)...), narrator_.stack(execution_[at]), at};
  }

  static std::string_view kind_of(const Event& access) { return traits(access.agent).name; }
  bool is_earlier(const Event& event) const { return earlier_[index(id_of(execution_, event))]; }
  bool is_queued() const { return is_operation(first_.agent) && traits(first_.agent).queue < Queue::Matrices; }

  bool owns_queue(const Event& event) const {
    if (is_by_agent(event)) return false;
    return traits(first_.agent).is_of_warp ? event.place == issue_.place : event.thread == issue_.thread;
  }

  bool is_wait_on_queue(const Event& event) const {
    return event.kind == EventKind::Await && event.queue == traits(first_.agent).queue && !is_by_agent(event);
  }

  bool is_covered_by(const Event& wait) const { return covers(wait.awaited, wait.offset, wait.value, issue_.value); }

  // The last event of the issuer, from the issue on, that comes before the second access or is its beginning.
  EventId last_known() const {
    if (start_.thread == issue_.thread || owns_queue(start_)) return start_id_ > issue_id_ ? start_id_ : kNoEvent;
    const EventId known = last_before(execution_, kNoEvent, [&](const Event& event) {
      return owns_queue(event) && is_earlier(event) && !narrator_.is_hidden(event);
    });
    return known != kNoEvent && known >= issue_id_ ? known : kNoEvent;
  }

  bool has_group_waits() const {
    return last_before(execution_, kNoEvent,
                       [&](const Event& event) { return owns_queue(event) && is_wait_on_queue(event); }) != kNoEvent;
  }

  std::vector<Cause> uncovered(EventId known) const {
    const ThreadId waiter = execution_[known].thread;
    const auto is_wait = [&](const Event& event) {
      return event.thread == waiter && is_wait_on_queue(event) && id_of(execution_, event) > issue_id_ &&
             id_of(execution_, event) <= known;
    };
    const auto suffices = [&](const Event& event) {
      return is_wait(event) && is_covered_by(event) &&
             (event.awaited != Awaited::GroupReads || (first_.kind == EventKind::Read && !is_atomic(first_.order)));
    };
    if (last_before(execution_, kNoEvent, suffices) != kNoEvent) return {};
    const EventId id = last_before(execution_, kNoEvent, is_wait);
    const std::string_view kind = kind_of(first_);
    if (id == kNoEvent) {
      return {cause("no-wait", issue_id_, "nothing waits for this {} between its issue and the other access{}", kind,
                    waiter == start_.thread ? "" : "; a barrier or an arrival does not wait for it")};
    }
    const Event& wait = execution_[id];
    if (is_covered_by(wait)) {
      return {cause("wait-covers-only-reads", id, "{} waits until the {} has read its source, and not for its writes",
                    spell_wait(wait), kind)};
    }
    if (wait.value <= issue_.value) {
      return {cause("no-commit", id, "{} covers only committed groups, and no commit lies between the {} and it",
                    spell_wait(wait), kind)};
    }
    const uint64_t later = wait.value - issue_.value - 1;
    return {cause("left-in-flight", id, "{} leaves the {} in flight: {} after its own, so it takes `wait_group {}`",
                  spell_wait(wait), kind,
                  later == 0
                      ? "no group is committed"
                      : fmt::format("only {} committed", counted(later, "group") + (later == 1 ? " is" : " are")),
                  later)};
  }

  // The Issue of the arrival that follows the copy.
  EventId signal_after_copy() const {
    if (first_.agent != AgentKind::Copy) return kNoEvent;
    return first_after(execution_, issue_id_, [&](const Event& event) {
      if (event.thread != issue_.thread || event.kind != EventKind::Issue || event.queue != Queue::None) return false;
      const ThreadId agent = agent_of(execution_, id_of(execution_, event));
      return agent == kNone<ThreadId> || execution_.grid_of(agent).origin.kind == AgentKind::CopySignal;
    });
  }

  bool signals_itself() const { return first_.agent == AgentKind::BulkLoad || first_.agent == AgentKind::RemoteStore; }

  std::optional<Signal> signal_of_first() const {
    const bool is_bulk = signals_itself();
    const EventId issue = is_bulk ? issue_id_ : signal_after_copy();
    if (issue == kNoEvent) return std::nullopt;
    const ThreadId agent = agent_of(execution_, issue);
    const EventId own = first_after(
        execution_, issue, [&](const Event& event) { return event.thread == agent && is_barrier_step(event); });
    const EventId announced = last_before(execution_, issue, [&](const Event& event) {
      if (event.thread != issue_.thread || !is_barrier_step(event)) return false;
      const StepEffect effect = effect_of(execution_, event);
      return (is_bulk ? effect.bytes > 0 : effect.arrivals < 0) &&
             (own == kNoEvent || same_extent(event, execution_[own]));
    });
    if (own == kNoEvent && announced == kNoEvent) return std::nullopt;
    const Event& step = execution_[announced == kNoEvent ? own : announced];
    return Signal{&step, effect_of(execution_, step).phase, is_bulk ? announced : kNoEvent};
  }

  uint64_t expected_bytes(const Signal& signal) const {
    uint64_t bytes = 0;
    for (const Event& event : execution_.events) {
      if (!is_barrier_step(event) || !same_extent(event, *signal.step)) continue;
      const StepEffect effect = effect_of(execution_, event);
      if (effect.phase == signal.phase && effect.bytes > 0) bytes += effect.bytes;
    }
    return bytes;
  }

  EventId last_test(const Event& barrier) const {
    return last_before(execution_, start_id_, [&](const Event& event) {
      return event.thread == start_.thread && same_extent(event, barrier) && is_passed_test(execution_, event);
    });
  }

  const Narrator& narrator_;
  const Axioms& axioms_;
  const Execution& execution_;
  EventId first_id_;
  EventId second_id_;
  const Event& first_;
  const Event& second_;
  EventId issue_id_;  // of the first access, or that access itself
  const Event& issue_;
  EventId start_id_;  // likewise, of the second
  const Event& start_;
  EventSet earlier_;  // what precedes `start_` in `xb`
};

// The leading index of an array of arrays in shared memory, in a loop, is taken for the stage of a pipeline.
std::optional<int64_t> stage_of(const Narrator& narrator, const Event& access) {
  const ObjectInfo* object = narrator.info(access.object);
  const SourceMap& source = narrator.code().source;
  if (object == nullptr || object->storage != Storage::Shared || object->variable == kNone<VariableId>)
    return std::nullopt;
  const auto is = [&](TypeId type, Type::Kind kind) { return type != kNone<TypeId> && source[type].kind == kind; };
  TypeId type = source[object->variable].type;
  auto offset = static_cast<uint64_t>(access.offset);
  while (is(type, Type::Kind::Struct)) {
    const auto field = std::ranges::find_if(source[type].fields, [&](const Type::Field& each) {
      return each.type != kNone<TypeId> && offset - each.offset < source[each.type].size;
    });
    if (field == source[type].fields.end()) return std::nullopt;
    offset -= field->offset;
    type = field->type;
  }
  if (!is(type, Type::Kind::Array)) return std::nullopt;
  const TypeId stage = source[type].element;
  if (!is(stage, Type::Kind::Array) && !is(stage, Type::Kind::Struct)) return std::nullopt;
  if (source[stage].size == 0 || source[type].size == 0 || source[type].size > kMostStages * source[stage].size)
    return std::nullopt;
  return offset / source[stage].size;
}

}  // namespace

EventSet executed_before(const Execution& execution, const Axioms& axioms, EventId event) {
  // What a racing read happens to see says nothing of the order that was meant.
  const EventId previous =
      last_before(execution, event, [&](const Event& other) { return other.thread == execution[event].thread; });
  const Relation& xb = axioms.causality();
  const EventSet last = xb.only(previous == kNoEvent ? event : previous);
  return last | xb.closure(last, Direction::Backward);
}

std::vector<Cause> diagnose_agents(const Narrator& narrator, const Axioms& axioms, const Finding& race,
                                   bool has_failing_link) {
  const std::array readings{Reading(narrator, axioms, race.events[0], race.events[1]),
                            Reading(narrator, axioms, race.events[1], race.events[0])};
  const auto either = [&](std::vector<Cause> (Reading::*slip)() const) {
    std::vector<Cause> causes = (readings[0].*slip)();
    return causes.empty() ? (readings[1].*slip)() : causes;
  };
  for (const auto slip : {&Reading::missing_fence, &Reading::waits_only_for_own, &Reading::in_flight}) {
    if (std::vector<Cause> causes = either(slip); !causes.empty()) return causes;
  }
  if (has_failing_link) return {};
  if (std::optional<Cause> early = early_arrival(narrator, axioms, race)) return {*early};
  for (const auto slip : {&Reading::wrong_phase, &Reading::not_before_issue}) {
    if (std::vector<Cause> causes = either(slip); !causes.empty()) return causes;
  }
  return {{"unordered-operations", "nothing waits for either operation before the other is issued"}};
}

std::string summary_of_race(const Narrator& narrator, const Finding& race) {
  const Execution& execution = narrator.execution();
  std::array events{race.events[0], race.events[1]};
  if (execution[events[0]].kind != EventKind::Write) std::swap(events[0], events[1]);
  const std::array loops{narrator.iteration(events[0]), narrator.iteration(events[1])};
  const auto who = [&](size_t side) {
    const Event& event = execution[events[side]];
    if (is_operation(event.agent)) {
      const bool is_second = side == 1 && traits(execution[events[0]].agent).name == traits(event.agent).name;
      return fmt::format("{} {}", is_second ? "another" : "the", traits(event.agent).name);
    }
    const std::string name = narrator.thread(event).text;
    const bool is_near = event.place.block == execution[events[1 - side]].place.block;
    return is_near ? name.substr(0, name.find(" of ")) : name;
  };
  const auto when = [&](size_t side, bool of_operation) -> std::string {
    if (!loops[side] || is_operation(execution[events[side]].agent) != of_operation) return "";
    const bool needs_line = loops[1 - side] && loops[0]->loop != loops[1]->loop;
    const uint32_t line = narrator.code().source[narrator.code()[loops[side]->loop].site].line;
    return fmt::format(" {} iteration {}{}", of_operation ? "of" : "in", loops[side]->number,
                       needs_line ? fmt::format(" (loop at line {})", line) : "");
  };
  const std::optional<int64_t> stage = loops[0] || loops[1] ? stage_of(narrator, execution[events[0]]) : std::nullopt;
  return fmt::format("{}{} writes {}{} while {}{} {} it{}", who(0), when(0, true),
                     stage ? fmt::format("stage {}", *stage) : "it", when(0, false), who(1), when(1, true),
                     execution[events[1]].kind == EventKind::Write ? "writes" : "reads", when(1, false));
}

std::optional<Cause> withdrawn_concession(const Narrator& narrator, const Axioms& axioms, const Finding& race) {
  const Execution& execution = narrator.execution();
  if (!execution.is_strict) return std::nullopt;
  const Event& one = execution[race.events[0]];
  if (race.kind == FindingKind::ScopeRace && is_shared_step(one.barrier_use, one.space) &&
      is_step(execution[race.events[1]].barrier_use))
    return only_when_strict(Concession::BarrierScopes);
  for (const size_t side : {0, 1}) {
    const EventId first = race.events[side];
    const EventId second = race.events[1 - side];
    const Needed usual = needed(accessor_of(execution[first]), accessor_of(execution[second]), false);
    const bool is_met = usual == Needed::Xb ? executed_before(execution, axioms, second)[index(first)]
                                            : usual == Needed::Hb && axioms.happens_before(first, second, one.space);
    if (is_met) return only_when_strict(concession_for(accessor_of(execution[second])));
  }
  return std::nullopt;
}

Cause only_when_strict(Concession concession) {
  return {"strict-async", fmt::format("only --strict-async reports this; by default {}",
                                      kConcessions[static_cast<size_t>(concession)])};
}

}  // namespace gpubmc::report

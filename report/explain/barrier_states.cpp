#include "report/explain/barrier_states.hpp"

#include <fmt/format.h>

#include "report/explain/narrator.hpp"

namespace gpubmc::report {

BarrierState decoded(uint64_t word) {
  using namespace phase_word;
  return {.phase = static_cast<uint32_t>(kPhase.of(word)),
          .pending = static_cast<uint32_t>(kPending.of(word)),
          .expected = static_cast<uint32_t>(kExpected.of(word)),
          .bytes = kBytes.signed_of(word)};
}

StepEffect effect_of(const Execution& execution, const Event& step) {
  const uint64_t old = execution.events[index(id_of(execution, step)) - 1].value;
  const BarrierState before = decoded(old);
  const BarrierState after = decoded(step.value);
  const bool completes = before.phase != after.phase;
  // A GPU's own barrier learns its count from the first step.
  const int64_t pending = old == 0 ? after.expected : before.pending;
  return {pending - (completes ? 0 : after.pending), after.bytes - before.bytes, before.phase, completes};
}

bool is_test(const Execution& execution, const Event& event) {
  const size_t next = size_t{index(id_of(execution, event))} + 1;
  return event.kind == EventKind::Read && is_step(event.barrier_use) &&
         !(next < execution.events.size() && execution.events[next].is_update);
}

std::string shortfall(const BarrierState& state, std::string_view unit) {
  std::string text;
  if (state.pending > 0) text = fmt::format("{} of its {}", state.pending, counted(state.expected, unit));
  if (state.pending > state.expected || (state.pending == 1 && state.expected == 1))
    text = counted(state.pending, unit);
  if (state.bytes > 0) text += (text.empty() ? "" : " and ") + counted(state.bytes, "byte");
  if (state.bytes < 0)
    text += fmt::format("{}the expectation of {} that have come", text.empty() ? "" : " and ",
                        counted(-state.bytes, "byte"));
  return text.empty() ? "every arrival" : text;
}

}  // namespace gpubmc::report

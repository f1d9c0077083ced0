#include "scan/doubts.hpp"

#include <algorithm>

#include "scan/sizes.hpp"

namespace gpubmc::scan {
namespace {

// With this many open sizes in its addresses, a kernel has relations among them that the search cannot guess.
constexpr size_t kManyInputs = 4;

}  // namespace

std::optional<std::string> doubt_about(const Trial& trial, const Inputs& inputs, bool lacked_time) {
  const Roles roles = roles_in(trial.sample, inputs);
  const FindingKind kind = trial.run.report.findings[0].kind;
  if (roles.rests_on_lost_values) return "it rests on values that the host computes in a long loop";
  if (lacks_barrier(trial) || kind == FindingKind::ScopeRace) return std::nullopt;
  if (!trial.sample.start.usual.empty() && !races_with_read(trial))
    return "its sizes are smaller than those of the real call";
  if (lacked_time && !races_with_read(trial))
    return "the time did not suffice to try the conditions that may excuse it (--timeout)";
  if (trial.sample.cost() > kLargeLaunch && !roles.sizes.empty() && trial.sample.start.usual.empty())
    return "an index may overflow at sizes that no caller gives";
  const auto places = [&](InputId input) {
    const auto role = trial.sample.probe().roles.find(input);
    return role != trial.sample.probe().roles.end() &&
           (role->second & (kPlacesWrite | (is_race(kind) ? 0 : kPlacesRead | kPlacesInner))) != 0;
  };
  for (const Argument* buffer : buffers_of(trial.sample.launch())) {
    // A probe that is cut short has not seen all that the contents decide.
    const auto is_element = [&](const auto& input) { return input.name.starts_with(buffer->name + "["); };
    const bool decides =
        places(buffer->contents) ||
        (trial.sample.probe().is_cut_short && buffer->has_integers &&
         std::ranges::any_of(trial.run.report.findings[0].inputs, is_element)) ||
        (!is_race(kind) && trial.sample.probe().roles.contains(buffer->contents) && buffer->has_integers);
    const bool is_any_data = is_race(kind) && roles.written_strides.empty() &&
                             (buffer->has_integers ? trial.outlasts_data : buffer->has_floats);
    if (decides && !is_any_data && !buffer->is_zeroed && buffer->elements.size() < 2)
      return "it may rest on contents of `" + buffer->name + "` that the program never gives it";
  }
  const auto is_capped = [&](InputId stride) {
    return inputs.value(stride, trial.sample.assignment) >= kLargestStride / 4;
  };
  const bool may_interleave = roles.written_strides.size() > 1 && is_race(kind) && !races_with_read(trial);
  if (may_interleave || std::ranges::any_of(roles.written_strides, is_capped)) return "its rows may overlap";
  if (kind != FindingKind::BarrierDivergence && trial.sample.start.usual.empty() &&
      static_cast<size_t>(std::ranges::count_if(roles.sizes, places)) >= kManyInputs)
    return "it may rest on sizes that do not fit each other";
  return std::nullopt;
}

}  // namespace gpubmc::scan

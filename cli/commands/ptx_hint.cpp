#include "cli/commands/ptx_hint.hpp"

#include <algorithm>

#include "core/model/fence_orders.hpp"
#include "core/support/files.hpp"

namespace gpubmc::cli {
namespace {

constexpr double kSeconds = 0.5;

bool is_volatile_race(const Finding& finding) {
  if (!is_race(finding.kind)) return false;
  std::array events{(*finding.execution)[finding.events[0]], (*finding.execution)[finding.events[1]]};
  for (Event& event : events) {
    if (event.is_volatile && !is_atomic(event.order)) event.order = Order::Relaxed;
  }
  return events[0].thread != events[1].thread && !conflict(events[0], events[1]) && !events[0].is_non_coherent &&
         !events[1].is_non_coherent;
}

// An execution that neither a fence nor an atomic read orders is the same to both models.
bool may_differ(const Execution& execution) {
  return std::ranges::any_of(execution.events, [](const Event& event) { return is_atomic(event.order); });
}

}  // namespace

bool is_for_nvidia(const frontend::Request& request) {
  const auto is_cuda = [](const std::string& file) { return has_extension(file, {".cu", ".cuh", ".ptx"}); };
  return std::ranges::any_of(request.files, is_cuda) && !request.architecture.value_or("").starts_with("gfx");
}

bool ptx_may_accept(const Context& context, const Finding& finding) {
  if (context.options.model != Model::ScopedRc11) return false;
  try {
    return is_volatile_race(finding) ||
           (may_differ(*finding.execution) && !under_ptx(finding, Budget(kSeconds, std::nullopt, &context.budget)));
  } catch (const LimitReached&) {
    return false;
  }
}

std::optional<std::string> ptx_hint(const Code& code, const Context& context, const Finding& finding) {
  const Budget budget(kSeconds, std::nullopt, &context.budget);
  Context own{context.options, budget};
  own.options.model = Model::Ptx;
  own.options.all_findings = false;
  own.options.program_dump = own.options.smt_dump = nullptr;
  const Result result = solver::check(code, own, solver::Engine::Auto);
  if (result.verdict == Verdict::Verified)
    return "it is scoped RC11 that objects: under PTX's own model, with --model ptx, this is verified";
  if (result.verdict == Verdict::Violation &&
      finding_key(code.source, result.findings[0]) == finding_key(code.source, finding))
    return std::nullopt;
  return "PTX's own model orders more than scoped RC11, and may not object; try --model ptx";
}

}  // namespace gpubmc::cli

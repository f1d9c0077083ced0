// gpubmc check: load the files, ask an engine, explain its answer.
#include "cli/commands.hpp"

namespace gpubmc::cli {
namespace {

Report load_and_check(const Settings& settings, Context& context) {
  const PhaseTimer timer(context.stats, "total");
  std::optional<Code> code;
  try {
    code = frontend::load(settings.request, context);
    return report_result(*code, settings.options, solver::check(*code, context, settings.engine));
  } catch (const solver::Disagreement& disagreement) {
    return report_disagreement(*code, settings.options, {disagreement.smt, disagreement.dpor});
  } catch (...) {
    return report_failure(std::current_exception());
  }
}

ExitStatus check(const Settings& settings, const Console& console) {
  const Budget budget(settings.timeout_seconds, settings.memory_megabytes, console.interrupt);
  Context context{settings.options, budget, {}};
  Report report = load_and_check(settings, context);
  report.stats = std::move(context.stats);
  return deliver(report, settings, console);
}

}  // namespace

Command check_command() {
  using enum OptionGroup;
  return {"check",
          "Find races, divergent barriers, failed assertions, hangs and invalid accesses, or prove there are none",
          {Launch, Compilation, Semantics, Search, Limits, Output},
          check};
}

}  // namespace gpubmc::cli

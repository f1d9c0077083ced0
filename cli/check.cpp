// gpubmc check: load the files, ask an engine, explain its answer.
#include "cli/commands.hpp"
#include "cli/machine.hpp"
#include "cli/supervisor.hpp"

namespace gpubmc::cli {
namespace {

Report load_and_check(const Settings& settings, Context& context) {
  const PhaseTimer timer(context.stats, "total");
  std::optional<Code> code;
  try {
    code = load_input(settings.request, context);
    return report_result(*code, settings.options, solver::check(*code, context, settings.engine));
  } catch (const solver::Disagreement& disagreement) {
    return report_disagreement(*code, settings.options, {disagreement.smt, disagreement.dpor});
  } catch (...) {
    return report_failure(std::current_exception());
  }
}

Report supervised_check(const Settings& settings, const Console& console) {
  const Supervisor supervisor(settings, console);
  Context context{settings.options, supervisor.budget(), {}};
  Report report = load_and_check(settings, context);
  report.stats = std::move(context.stats);
  if (const auto peak = peak_megabytes()) report.stats.counts["peak megabytes"] = *peak;
  return report;
}

ExitStatus check(const Settings& settings, const Console& console) {
  return deliver(supervised_check(settings, console), settings, console);
}

}  // namespace

Command check_command() {
  using enum OptionGroup;
  return {
      .name = "check",
      .summary =
          "Find races, divergent barriers, failed assertions, hangs and invalid accesses, or prove there are none",
      .groups = {Launch, Compilation, Semantics, Findings, Search, Limits, Output},
      .run = check,
      .operand_help = "CUDA, HIP, OpenCL C, C or C++ source, LLVM IR, or a litmus test; what follows -- is for `main`"};
}

}  // namespace gpubmc::cli

// gpubmc check: load the files, ask an engine, explain its answer.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/machine.hpp"
#include "cli/supervisor.hpp"
#include "core/replay.hpp"

namespace gpubmc::cli {
namespace {

// A program that only prints its usage is verified too, which should not pass for a check of its kernels.
bool ends_without_launch(const Code& code, const Context& context) {
  const auto has_launch = [](const Block& block) {
    return std::ranges::count(block.body, Op::Launch, &Instruction::op) != 0;
  };
  const auto launches = [&](const Function& function) { return std::ranges::any_of(function.blocks, has_launch); };
  if (std::ranges::none_of(code.functions, launches)) return false;
  const Witness any_run{.max_events = 20'000};
  const Budget unlimited;
  const auto execution = replay(code, context.options, unlimited, any_run).execution;
  return execution->threads.at(ThreadId{}).ending == Ending::Exited &&
         std::ranges::none_of(execution->grids, &Grid::on_device);
}

Report load_and_check(const Settings& settings, Context& context) {
  const PhaseTimer timer(context.stats, "total");
  std::optional<Code> code;
  try {
    code = load_input(settings.request, context);
    Result result = solver::check(*code, context, settings.engine);
    const bool may_run_main = !settings.request.grid && !settings.request.block;
    if (result.verdict == Verdict::Verified && may_run_main && ends_without_launch(*code, context)) {
      result.notes.emplace_back(
          "`main` can end without launching a kernel; check its arguments, input and launch sizes");
    }
    return report_result(*code, settings.options, result);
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

// gpubmc check: load the files, ask an engine, explain its answer.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/commands/commands.hpp"
#include "cli/commands/dump.hpp"
#include "cli/commands/ptx_hint.hpp"
#include "cli/commands/suppressed_check.hpp"
#include "cli/options/host_limits.hpp"
#include "cli/options/option_values.hpp"
#include "cli/process/watchdog.hpp"
#include "core/interpreter/replay.hpp"
#include "core/support/files.hpp"
#include "report/explain/build.hpp"
#include "report/render/picture.hpp"
#include "report/render/render.hpp"

namespace gpubmc::cli {
namespace {

struct CheckSettings {
  Suppressions suppressions;
  std::optional<std::string> graph_file;
  std::optional<std::string> html_file;
  DumpStage dump = DumpStage::None;
  Loader load;
  Watchdog::Delivery delivery;
};

std::set<FunctionId> launchable_kernels(const Code& code) {
  std::set<FunctionId> kernels;
  for (const Function& function : code.functions) {
    for (const CodeBlock& block : function.blocks) {
      for (const Instruction& instruction : block.body) {
        if (instruction.op == Op::Launch && !instruction.operands[0].is_register)
          kernels.insert(code.function_at(instruction.operands[0].bits));
      }
    }
  }
  return kernels;
}

// A program that only prints its usage, or gives up when a launch fails, is verified too. That should not pass for a
// check of its kernels. Gives what one run leaves out.
std::optional<std::string> never_launched(const Code& code, const Context& context) {
  if (code.host_device != kHostDevice) return std::nullopt;
  const Witness any_run{.max_events = 20'000};
  const Budget unlimited;
  const auto execution = replay(code, context.options, unlimited, any_run).execution;
  std::set<FunctionId> kernels = launchable_kernels(code);
  for (const Grid& grid : execution->grids) {
    const auto thread = execution->threads.find(grid.first);
    if (grid.on_device)
      kernels.erase(grid.function);
    else if (thread == execution->threads.end() || thread->second.ending != Ending::Exited)
      return std::nullopt;
  }
  if (std::ranges::none_of(execution->grids, &Grid::on_device)) return "a kernel";
  std::optional<std::string> names;
  for (const FunctionId kernel : kernels) names = fmt::format("{}`{}`", names ? *names + ", " : "", code[kernel].name);
  return names;
}

report::Report load_and_check(CheckSettings& own, const Settings& settings, const Dump& dump, Context& context) {
  const PhaseTimer timer(context.stats, "total");
  std::optional<Code> code;
  try {
    code = own.load(settings.request, context);
    dump.write(*code);
    report::Report report =
        check_with_suppressions(*code, context, settings.engine, own.suppressions, is_for_nvidia(settings.request));
    if (report.verdict == Verdict::Verified && settings.request.from && code->host_device == kHostDevice &&
        report.reached.empty())
      report.notes.push_back("`" + *settings.request.from +
                             "` reaches no access or barrier of a kernel; check its arguments");
    const bool may_run_main = !settings.request.grid && !settings.request.block && !settings.request.from;
    if (report.verdict != Verdict::Verified || !may_run_main) return report;
    if (const std::optional<std::string> kernels = never_launched(*code, context)) {
      report.notes.push_back("`main` can end without launching " + *kernels +
                             "; check its arguments, input and launch sizes");
    }
    return report;
  } catch (const solver::Disagreement& disagreement) {
    return report::from_disagreement(*code, settings.options, {disagreement.smt, disagreement.dpor});
  } catch (...) {
    return report::from_failure(std::current_exception());
  }
}

// Without a finding it shows the verdict, so that no picture of an earlier run stays behind.
std::string graph_of(const report::Report& report, bool as_dot) {
  report::SourceFiles sources;
  const report::Picture picture = report.findings.empty()
                                      ? report::Picture{fmt::format("{}: no finding to draw", name(report.verdict))}
                                      : report::picture_of(report.findings[0], sources);
  return as_dot ? report::draw_dot(picture) : report::draw_svg(picture);
}

ExitStatus publish(const report::Report& report, const CheckSettings& own, const Settings& settings,
                   const Console& console) {
  if (own.graph_file) write_file(*own.graph_file, graph_of(report, !has_extension(*own.graph_file, {".svg"})));
  if (own.html_file) write_file(*own.html_file, report::render_html(report));
  return own.delivery ? own.delivery(report) : deliver(report, settings, console);
}

report::Report watched_check(CheckSettings& own, Settings settings, const Console& console) {
  const Dump dump(own.dump, settings, console);
  const Watchdog watchdog(settings, console, last_delivery(settings, console, [&](const report::Report& cut) {
                            return publish(cut, own, settings, console);
                          }));
  Context context{settings.options, watchdog.budget(), {}};
  report::Report report = load_and_check(own, settings, dump, context);
  report.stats = std::move(context.stats);
  if (const auto peak = peak_megabytes()) report.stats.counts["peak megabytes"] = *peak;
  return report;
}

ExitStatus check(CheckSettings& own, const Settings& settings, const Console& console) {
  return publish(watched_check(own, settings, console), own, settings, console);
}

// The extension is required, lest a forgotten name make the option take the source file and overwrite it.
Option output_file(const std::string& names, const std::vector<std::string>& extensions, const std::string& help,
                   const std::function<void(const std::string&)>& keep) {
  return {OptionGroup::Output, names, "FILE", help, [=](Settings&, const std::string& file) {
            if (!has_extension(file, extensions)) expected("a file that ends in " + joined(extensions, " or "), file);
            const std::filesystem::path folder = std::filesystem::path(file).parent_path();
            if (std::error_code ignored; !folder.empty() && !std::filesystem::is_directory(folder, ignored)) {
              throw InputError("cannot write " + file + ": there is no such folder");
            }
            keep(file);
          }};
}

}  // namespace

Command check_command(Loader load, Watchdog::Delivery delivery) {
  using enum OptionGroup;
  const auto own = std::make_shared<CheckSettings>();
  own->load = load ? std::move(load) : load_input;
  own->delivery = std::move(delivery);
  return {
      .name = "check",
      .summary =
          "Find races, divergent barriers, failed assertions, hangs and invalid accesses, or prove there are none",
      .groups = {Launch, Compilation, Semantics, Findings, Search, Limits, Output},
      .run = [own](const Settings& settings, const Console& console) { return check(*own, settings, console); },
      .own_options = {{Findings, "--suppressions", "FILE",
                       "Accept the findings that it lists, as lines `KIND FILE[:LINE] reason`",
                       [own](Settings&, const std::string& file) { own->suppressions.read(file); }},
                      output_file("--graph", {".svg", ".dot", ".gv"}, "Draw the first finding, in SVG or for Graphviz",
                                  [own](const std::string& file) { own->graph_file = file; }),
                      output_file("--html", {".html", ".htm"},
                                  "Write the report, with pictures and source, as one page",
                                  [own](const std::string& file) { own->html_file = file; }),
                      dump_option([own](DumpStage stage) { own->dump = stage; })},
      .formats = {Format::Text, Format::Json, Format::Sarif},
      .operand_help =
          "CUDA, HIP, OpenCL C, C or C++ source, PTX, LLVM IR, or a litmus test; what follows -- is for `main`"};
}

}  // namespace gpubmc::cli

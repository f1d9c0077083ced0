// gpubmc repair and gpubmc relax. The text report ends in the diff, and `git apply` skips what comes before it.
#include "repair/repair.hpp"

#include <fmt/format.h>

#include <fstream>
#include <ostream>

#include "cli/commands/commands.hpp"
#include "cli/commands/patch_files.hpp"
#include "cli/options/option_values.hpp"
#include "cli/process/watchdog.hpp"
#include "core/support/strings.hpp"
#include "frontend/litmus/litmus.hpp"
#include "report/explain/build.hpp"
#include "report/render/json.hpp"
#include "report/render/render.hpp"

namespace gpubmc::cli {
namespace {

using repair::Goal;
using repair::Status;

// What the options of these two commands set.
struct RepairArguments {
  repair::Task task;
  std::optional<std::string> output;
  bool in_place = false;
};

struct RepairRun {
  repair::Outcome outcome;
  report::Report original;  // the check of the files as they are
};

ExitStatus status_of(const RepairRun& run) {
  switch (run.outcome.status) {
    case Status::Unrepairable:
    case Status::Violation: return ExitStatus::Violation;
    case Status::Inconclusive: return ExitStatus::Inconclusive;
    case Status::Error: return run.original.internal ? ExitStatus::InternalError : ExitStatus::BadInput;
    default: return ExitStatus::Verified;
  }
}

RepairRun failure(const report::Report& report) {
  return {{.status = report.verdict == Verdict::Error ? Status::Error : Status::Inconclusive, .reason = report.reason},
          report};
}

std::string spell(const Dim3& size) {
  return fmt::format("{}", fmt::join(std::span(size.extent)
                                         .first(size.extent[2] > 1   ? 3
                                                : size.extent[1] > 1 ? 2
                                                                     : 1),
                                     ","));
}

RepairRun work(const repair::Task& task, const Options& options, const Budget& budget) {
  Context context{options, budget, {}};
  RepairRun run;
  try {
    const PhaseTimer timer(context.stats, "total");
    run.outcome = repair::run(task, context);
    run.outcome.reason = report::with_next_step(run.outcome.reason);
    run.original = report::from_result(run.outcome.code, context.options, run.outcome.original);
  } catch (...) {
    run = failure(report::from_failure(std::current_exception()));
  }
  for (const repair::LaunchSize& size : task.launches)
    run.original.assumptions.push_back(fmt::format(
        "checked with --grid {} --block {}",
        (size.least_grid ? spell(*size.least_grid) + " up to " : "") + spell(size.grid), spell(size.block)));
  if (run.outcome.status == Status::Relaxed) {
    run.outcome.warnings.insert(run.outcome.warnings.begin(),
                                "this patch is safe only for the launches, inputs and memory model that were "
                                "checked; any other may need what it takes away");
  }
  run.original.stats = std::move(context.stats);
  return run;
}

std::vector<std::string> write_files(const RepairArguments& arguments, const repair::Outcome& outcome,
                                     const frontend::Request& request) {
  if (!outcome.patches.empty() && arguments.in_place) return write_in_place(outcome.patches[0].files);
  if (!arguments.output) return {};
  if (!outcome.patches.empty()) return write_output(outcome.patches[0].files, *arguments.output);
  if (outcome.status != Status::Verified || request.files.size() > 1) return {};
  std::ifstream stream(request.files[0], std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  return write_output({{request.files[0], text, text}}, *arguments.output);
}

report::Json encode(const repair::Patch& patch) {
  report::Json edits = report::Json::array();
  for (const auto& [kind, file, line, before, after, reason] : patch.edits) {
    edits.push_back(report::Json{{"kind", name(kind)},
                                 {"file", file},
                                 {"line", line},
                                 {"before", before},
                                 {"after", after},
                                 {"reason", reason}});
  }
  return {{"cost", patch.edits.size()}, {"weight", patch.weight}, {"edits", std::move(edits)}, {"diff", patch.diff}};
}

report::Json encode(const RepairRun& run) {
  const repair::Outcome& outcome = run.outcome;
  report::Json json = report::json_of(run.original);
  json["verdict"] = name(outcome.status);
  json["reason"] = outcome.reason;
  json["notes"] = outcome.notes;
  json["warnings"] = outcome.warnings;
  json["optimal"] = outcome.optimal;
  json.update(encode(outcome.patches.empty() ? repair::Patch{} : outcome.patches[0]));
  if (status_of(run) != ExitStatus::Verified) json["cost"] = json["weight"] = nullptr;
  json["alternatives"] = report::Json::array();
  for (size_t at = 1; at < outcome.patches.size(); ++at) json["alternatives"].push_back(encode(outcome.patches[at]));
  json["under_sc"] = outcome.under_sc ? report::Json(name(*outcome.under_sc)) : report::Json();
  return json;
}

// Neither source text nor a file's name may break a line of the report, or steer the terminal.
std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool is_blank = static_cast<unsigned char>(c) <= ' ' || c == '\x7f';
    if (!is_blank || !line.ends_with(' ')) line += is_blank ? ' ' : c;
  }
  return line;
}

void write_edits(std::ostream& out, const repair::Patch& patch) {
  for (const auto& [kind, file, line, before, after, reason] : patch.edits) {
    const std::string change = before.empty()  ? fmt::format("insert `{}`", after)
                               : after.empty() ? fmt::format("remove `{}`", before)
                                               : fmt::format("`{}` becomes `{}`", before, after);
    out << on_one_line(fmt::format("{}:{}: {}: {}", file, line, name(kind), change)) << "\n  " << on_one_line(reason)
        << "\n";
  }
}

void write_text(const RepairRun& run, Goal goal, const Settings& settings, const Console& console) {
  const repair::Outcome& outcome = run.outcome;
  if (outcome.status == Status::Error) {
    console.err << report::render_text(report::Report{.reason = outcome.reason}, {console.colour_err});
    return;
  }
  std::ostream& out = console.out;
  if (status_of(run) == ExitStatus::Violation) out << report::render_text(run.original, {console.colour_out});
  out << name(outcome.status) << ": " << on_one_line(outcome.reason);
  if (!outcome.patches.empty() && outcome.optimal)
    out << (goal == Goal::Repair ? "; no set of the candidate edits is smaller" : "; no candidate is weaker");
  out << "\n";
  if (status_of(run) != ExitStatus::Violation) {
    for (const std::string& assumption : run.original.assumptions) out << "  " << on_one_line(assumption) << "\n";
  }
  for (const std::string& warning : outcome.warnings) console.err << "warning: " << on_one_line(warning) << "\n";
  for (size_t at = 0; at < outcome.patches.size(); ++at) {
    if (at > 0) out << "alternative " << at << ":\n";
    write_edits(out, outcome.patches[at]);
  }
  for (const std::string& note : outcome.notes) out << "note: " << on_one_line(note) << "\n";
  if (settings.show_stats) out << report::render_text(run.original.stats, {console.colour_out});
  if (outcome.patches.empty()) return;
  if (goal == Goal::Relax) out << "note: this holds only for the launches, inputs and model above\n";
  out << "\n" << outcome.patches[0].diff;
}

ExitStatus publish(const RepairRun& run, Goal goal, const Settings& settings, const Console& console) {
  if (settings.format == Format::Json) {
    console.out << report::text_of(encode(run));
  } else {
    write_text(run, goal, settings, console);
  }
  return status_of(run);
}

RepairRun work_within_limits(const repair::Task& task, const Settings& settings, const Console& console) {
  const Watchdog watchdog(settings, console, last_delivery(settings, console, [&](const report::Report& cut) {
                            return publish(failure(cut), task.goal, settings, console);
                          }));
  return work(task, settings.options, watchdog.budget());
}

ExitStatus run_repair(const RepairArguments& arguments, const Settings& settings, const Console& console) {
  if (arguments.output && arguments.in_place) throw InputError("--output and --in-place exclude each other");
  for (const std::string& file : settings.request.files) {
    if (litmus::is_litmus_file(file)) throw InputError(file + " is a litmus test; only source can be patched");
  }
  repair::Task task = arguments.task;
  task.request = settings.request;
  task.engine = settings.engine;
  RepairRun run = work_within_limits(task, settings, console);
  for (std::string& line : write_files(arguments, run.outcome, task.request))
    run.outcome.notes.push_back(std::move(line));
  return publish(run, task.goal, settings, console);
}

repair::LaunchSize launch_of(const std::string& text) {
  const auto parts = split(text, '/');
  if (parts.size() != 2) expected("GRID/BLOCK, such as 4/64 or 2,2/8,8", text);
  Settings sizes;
  for (const Option& option : option_table()) {
    if (option.names == "--grid" || option.names == "--block")
      option.apply(sizes, std::string(parts[option.names == "--grid" ? 0 : 1]));
  }
  if (sizes.request.least_grid) expected("one size of grid; give a range with --grid", text);
  return {*sizes.request.grid, *sizes.request.block};
}

Command command_for(Goal goal, const std::string& command, const std::string& summary) {
  using enum OptionGroup;
  using Text = const std::string&;
  const auto arguments = std::make_shared<RepairArguments>();
  arguments->task.goal = goal;
  Choices<repair::EditKind> kinds;
  for (const repair::EditKind kind : repair::kEditKinds) {
    if (goal == Goal::Repair || kind != repair::EditKind::Atomic) kinds.emplace_back(name(kind), kind);
  }
  std::vector<Option> options{
      {Own, "-o,--output", "FILE", "Write the patched source there; a folder if several files change",
       [arguments](Settings&, Text text) {
         if (text.empty()) expected("the name of a file", text);
         arguments->output = text;
       }},
      flag(Own, "--in-place", "Patch the sources, and keep each original as FILE.orig",
           [arguments](Settings&) -> auto& { return arguments->in_place; }),
      {Own, "--edits", "KIND,...", "Make only these of: " + joined(words_of(kinds), ", "),
       [arguments, kinds](Settings&, Text text) {
         if (arguments->task.excluded.none()) arguments->task.excluded.set();
         for (const std::string_view word : split(text, ','))
           arguments->task.excluded.reset(static_cast<size_t>(choose(kinds, word)));
       }},
      {Own, "--launch", "GRID/BLOCK", "A launch in which the patch must also verify, such as 4/64; may be repeated",
       [arguments](Settings&, Text text) { arguments->task.launches.push_back(launch_of(text)); }},
      {Own, "--alternatives", "N", "Also list up to N next best patches",
       [arguments](Settings&, Text text) { arguments->task.alternatives = integer(text, 0, 1000); }},
  };
  std::vector groups{Launch, Compilation, Semantics, Search, Limits, Output};
  if (goal == Goal::Repair) {
    options.push_back(flag(Own, "--promote-plain",
                           "Let any plain access be made atomic, not only a flag that a loop waits on",
                           [arguments](Settings&) -> auto& { return arguments->task.promote_plain; }));
    groups.push_back(Findings);
  }
  return {.name = command,
          .summary = summary,
          .groups = groups,
          .run = [arguments](const Settings& settings,
                             const Console& console) { return run_repair(*arguments, settings, console); },
          .own_options = std::move(options),
          .operand_help = "CUDA, HIP, OpenCL C, C or C++ source"};
}

}  // namespace

Command repair_command() {
  return command_for(Goal::Repair, "repair",
                     "Print the smallest patch of orders, scopes, fences and barriers that verifies");
}

Command relax_command() {
  return command_for(Goal::Relax, "relax", "Print the patch to the weakest synchronisation that still verifies");
}

}  // namespace gpubmc::cli

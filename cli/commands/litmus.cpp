// gpubmc litmus: every final state of a test, in herd7's layout or as JSON.
#include "frontend/litmus/litmus.hpp"

#include <fmt/format.h>

#include <ostream>

#include "cli/commands/commands.hpp"
#include "cli/process/watchdog.hpp"
#include "report/explain/build.hpp"
#include "report/render/excerpt.hpp"
#include "report/render/json.hpp"
#include "report/render/render.hpp"

namespace gpubmc::cli {
namespace {

struct LitmusRun {
  litmus::Test test;
  litmus::TestResult result;
  std::vector<std::string_view> findings;
  std::string incomplete_reason;
  Stats stats;
};

LitmusRun explore(const std::string& file, const Settings& settings, const Console& console) {
  const Watchdog watchdog(settings, console, last_delivery(settings, console));
  Context context{settings.options, watchdog.budget(), {}};
  LitmusRun run;
  {
    const PhaseTimer timer(context.stats, "total");
    run.test = litmus::load(file);
    const Outcomes outcomes = solver::outcomes(run.test.code, context, settings.engine, run.test.observed());
    run.result = litmus::result_of(run.test, outcomes);
    run.incomplete_reason = outcomes.incomplete_reason;
    for (const FindingKind kind : kFindingKinds) {
      if (outcomes.kinds.has(kind)) run.findings.push_back(name(kind));
    }
  }
  run.stats = std::move(context.stats);
  return run;
}

std::string state_line(const LitmusRun& run, const std::vector<int64_t>& state) {
  std::vector<std::string> parts;
  for (size_t at = 0; at < state.size(); ++at) {
    const litmus::Column& column = run.result.columns[at];
    const std::string value = run.test.address_name(state[at]).value_or(std::to_string(state[at]));
    parts.push_back(fmt::format("{}={};", column.thread ? column.name : "[" + column.name + "]", value));
  }
  return fmt::format("{}\n", fmt::join(parts, " "));
}

std::string herd_layout(const LitmusRun& run) {
  const litmus::TestResult& result = run.result;
  const std::string title = report::printable(run.test.name);
  const auto quantifier = static_cast<size_t>(run.test.quantifier);
  std::string text = fmt::format("Test {} {}\nStates {}\n", title,
                                 std::array{"Allowed", "Forbidden", "Required"}[quantifier], result.states.size());
  for (const std::vector<int64_t>& state : result.states) text += state_line(run, state);
  if (!run.incomplete_reason.empty()) {
    return text + "inconclusive: there may be more states: " + report::printable(run.incomplete_reason) + "\n\n";
  }
  // A witness of `~exists` is an execution that does not meet the proposition.
  const bool is_negated = run.test.quantifier == litmus::Quantifier::NotExists;
  text += fmt::format("{}\nWitnesses\nPositive: {} Negative: {}\n", result.condition_holds ? "Ok" : "No",
                      is_negated ? result.negative : result.positive, is_negated ? result.positive : result.negative);
  for (const std::string_view kind : run.findings) text += fmt::format("Flag {}\n", kind);
  const std::string_view if_ever = result.negative == 0 ? "Always" : "Sometimes";
  return text + fmt::format("Condition {}\nObservation {} {} {} {}\nTime {} {:.2f}\n\n", run.test.condition_text, title,
                            result.positive == 0 ? "Never" : if_ever, result.positive, result.negative, title,
                            run.stats.seconds.at("total"));
}

report::Json json_of_run(const LitmusRun& run) {
  const bool is_complete = run.incomplete_reason.empty();
  report::Json json{
      {"schema", 1},
      {"verdict", is_complete ? "answered" : "inconclusive"},
      {"reason", run.incomplete_reason},
      {"name", run.test.name},
      {"observed", report::Json::array()},
      {"states", report::Json::array()},
      {"condition", run.test.condition_text},
      {"condition_holds", is_complete ? report::Json(run.result.condition_holds) : report::Json()},
      {"findings", report::Json::array()},
      {"executions", is_complete && run.result.executions ? report::Json(*run.result.executions) : report::Json()},
      {"notes", run.test.warnings},
      {"stats", report::json_of(run.stats)}};
  for (const litmus::Column& column : run.result.columns) json["observed"].push_back(column.name);
  for (const std::vector<int64_t>& state : run.result.states) {
    report::Json& row = json["states"].emplace_back(report::Json::array());
    for (const int64_t value : state) {
      const std::optional<std::string> location = run.test.address_name(value);
      row.push_back(location ? report::Json(*location) : report::Json(value));
    }
  }
  for (const std::string_view kind : run.findings) json["findings"].push_back({{"kind", kind}});
  return json;
}

ExitStatus answer_test(const std::string& file, const Settings& settings, const Console& console) {
  LitmusRun run;
  try {
    run = explore(file, settings, console);
  } catch (const solver::Disagreement& disagreement) {
    const std::string reason = fmt::format("internal error: {}: {} (smt: {}; dpor: {})", file, disagreement.what(),
                                           disagreement.smt.reason, disagreement.dpor.reason);
    return deliver({.internal = true, .reason = reason}, settings, console);
  } catch (...) {
    return deliver(report::from_failure(std::current_exception()), settings, console);
  }
  if (settings.format == Format::Json) {
    console.out << report::text_of(json_of_run(run));
  } else {
    for (const std::string& warning : run.test.warnings)
      console.err << "warning: " << report::printable(warning) << "\n";
    console.out << herd_layout(run);
    if (settings.show_stats) console.out << report::render_text(run.stats, {console.colour_out});
  }
  return run.incomplete_reason.empty() ? ExitStatus::Verified : ExitStatus::Inconclusive;
}

ExitStatus answer_tests(const Settings& settings, const Console& console) {
  if (settings.format == Format::Json && settings.request.files.size() > 1) {
    throw InputError("--format json gives one object, so it takes one litmus test at a time");
  }
  ExitStatus worst = ExitStatus::Verified;
  for (const std::string& file : settings.request.files) {
    worst = std::max(worst, answer_test(file, settings, console));
    if (console.is_interrupted()) return std::max(worst, ExitStatus::Inconclusive);
  }
  return worst;
}

}  // namespace

Command litmus_command() {
  using enum OptionGroup;
  return {.name = "litmus",
          .summary = "List every final state of a litmus test, and say whether its condition holds",
          .groups = {Semantics, Search, Limits, Output},
          .run = answer_tests,
          .operand_help = "A litmus test in the dialect C, OPENCL or PTX"};
}

}  // namespace gpubmc::cli

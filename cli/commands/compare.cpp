// gpubmc compare: each strategy on each input, one process at a time so that the times can be set side by side.
#include <fmt/format.h>

#include <ostream>
#include <set>

#include "cli/commands/commands.hpp"
#include "cli/options/option_values.hpp"
#include "cli/process/subprocess.hpp"
#include "core/support/strings.hpp"
#include "report/render/escaping.hpp"
#include "report/render/excerpt.hpp"

namespace gpubmc::cli {
namespace {

using Words = std::vector<std::string>;

struct Strategy {
  std::string name;
  Words arguments;
};

struct Plan {
  std::vector<Strategy> engines;
  Words reductions_off;  // each an argument for `check`
};

struct Cell {
  std::string strategy;
  IsolatedRun run;
};

struct Row {
  std::string file;
  std::vector<Cell> cells;

  bool has(std::string_view verdict) const {
    return std::ranges::any_of(cells, [&](const Cell& cell) { return cell.run.verdict == verdict; });
  }
  // Of several findings, engines may meet different ones first.
  bool disagrees() const { return has("verified") && has("violation"); }
};

Choices<Words> known_strategies() {
  return {{"smt-eager", {"--engine=smt", "--encoding=eager"}},
          {"smt-lazy", {"--engine=smt", "--encoding=lazy"}},
          {"dpor", {"--engine=dpor"}},
          {"summary", {"--engine=summary"}},
          {"auto", {"--engine=auto"}},
          {"nvcc", {"--engine=auto", "--via=nvcc"}}};
}

std::vector<Strategy> strategies_of(const Plan& plan) {
  std::vector<Strategy> engines = plan.engines;
  for (const auto& [name, arguments] : plan.engines.empty() ? known_strategies() : Choices<Words>{}) {
    if (name != "auto" && name != "nvcc") engines.push_back({std::string(name), arguments});
  }
  std::vector<Strategy> all;
  for (const Strategy& engine : engines) {
    all.push_back(engine);
    for (const std::string& off : plan.reductions_off) {
      all.push_back({engine.name + " " + off.substr(2), engine.arguments});
      all.back().arguments.push_back(off);
    }
  }
  return all;
}

// What a cell measured, by name: seconds first, then counters.
using Measures = std::map<std::pair<int, std::string>, std::string>;

Measures measures_of(const IsolatedRun& run) {
  Measures measures{{{0, "seconds"}, fmt::format("{:.3f}", run.seconds)}};
  const report::Json phases = run.report.value("/stats/seconds"_json_pointer, report::Json::object());
  const report::Json counts = run.report.value("/stats/counts"_json_pointer, report::Json::object());
  for (const auto& [phase, seconds] : phases.items()) {
    if (phase != "total") measures[{1, "seconds: " + phase}] = fmt::format("{:.3f}", seconds.get<double>());
  }
  for (const auto& [counter, count] : counts.items())
    measures[{counter == "peak megabytes" ? 2 : 3, counter}] = count.dump();
  return measures;
}

// A line of names, then a line for each cell, with the measures that any of them has.
std::vector<Words> tabulate(const std::vector<Cell>& cells) {
  Measures all;
  for (const Cell& cell : cells) all.merge(measures_of(cell.run));
  std::vector<Words> table{{"strategy", "verdict", "finding"}};
  for (const auto& entry : all) table[0].push_back(entry.first.second);
  for (const auto& [strategy, run] : cells) {
    Measures own = measures_of(run);
    table.push_back({strategy, run.verdict, run.verdict == "violation" ? run.outcome() : ""});
    for (const auto& entry : all) table.back().push_back(own[entry.first]);
  }
  return table;
}

// There are more measures than strategies, so on a terminal the strategies are the columns.
std::string as_text(const Row& row) {
  const std::vector<Words> table = tabulate(row.cells);
  std::string text = report::printable(row.file) + (row.disagrees() ? ": DISAGREEMENT\n" : "\n");
  for (size_t measure = 0; measure < table[0].size(); ++measure) {
    for (const Words& column : table) {
      const size_t width = std::ranges::max(column, {}, &std::string::size).size();
      text += &column == table.data() ? fmt::format("  {:<{}}", column[measure], width)
                                      : fmt::format("  {:>{}}", column[measure].empty() ? "-" : column[measure], width);
    }
    text += '\n';
  }
  for (const auto& [strategy, run] : row.cells) {
    if (run.verdict == "verified" || run.verdict == "violation") continue;
    for (const std::string_view line : split(run.reason, '\n'))
      text += fmt::format("  {}: {}\n", strategy, report::printable(line));
  }
  return text + '\n';
}

std::string as_csv(const std::vector<Row>& rows) {
  std::vector<Cell> cells;
  std::vector<Words> margins{{"file", "disagreement", "reason"}};
  for (const Row& row : rows) {
    cells.insert(cells.end(), row.cells.begin(), row.cells.end());
    for (const Cell& cell : row.cells) margins.push_back({row.file, row.disagrees() ? "yes" : "no", cell.run.reason});
  }
  std::vector<Words> table = tabulate(cells);
  std::string text;
  for (size_t at = 0; at < table.size(); ++at) {
    Words& line = table[at];
    line.insert(line.begin(), margins[at][0]);
    line.insert(line.end(), margins[at].begin() + 1, margins[at].end());
    std::ranges::transform(line, line.begin(), report::csv_field);
    text += joined(line, ",") + "\n";
  }
  return text;
}

std::string as_json(const std::vector<Row>& rows) {
  report::Json json{
      {"schema", 1}, {"disagreement", std::ranges::any_of(rows, &Row::disagrees)}, {"results", report::Json::array()}};
  for (const Row& row : rows) {
    for (const auto& [strategy, run] : row.cells) {
      json["results"].push_back({{"file", row.file},
                                 {"strategy", strategy},
                                 {"verdict", run.verdict},
                                 {"finding", run.verdict == "violation" ? report::Json(run.outcome()) : report::Json()},
                                 {"reason", run.reason},
                                 {"disagreement", row.disagrees()},
                                 {"seconds", run.seconds},
                                 {"stats", run.report.value("stats", report::json_of(Stats{}))}});
    }
  }
  return report::text_of(json);
}

ExitStatus status_of(const Row& row) {
  if (row.disagrees() || row.has("crashed")) return ExitStatus::InternalError;
  if (row.has("verified") || row.has("violation")) return ExitStatus::Verified;
  return row.has("error") ? ExitStatus::BadInput : ExitStatus::Inconclusive;
}

ExitStatus compare(const Plan& plan, const Settings& settings, const Console& console) {
  std::vector<Row> rows;
  ExitStatus worst = ExitStatus::Verified;
  for (const std::string& file : settings.request.files) {
    Row row{file};
    for (const Strategy& strategy : strategies_of(plan)) {
      if (console.is_interrupted()) break;
      Words arguments{"check", "--no-cache"};  // or the first strategy alone would pay for the compilation
      arguments.insert(arguments.end(), settings.given.begin(), settings.given.end());
      arguments.insert(arguments.end(), strategy.arguments.begin(), strategy.arguments.end());
      arguments.emplace_back("--");
      arguments.insert(arguments.end(), settings.request.program_arguments.begin(),
                       settings.request.program_arguments.end());
      row.cells.push_back({strategy.name, run_isolated(console, arguments, file, settings.timeout_seconds)});
    }
    if (row.cells.empty()) break;
    if (settings.format == Format::Text) console.out << as_text(row) << std::flush;
    worst = std::max(worst, status_of(row));
    rows.push_back(std::move(row));
  }
  if (settings.format == Format::Csv) console.out << as_csv(rows);
  if (settings.format == Format::Json) console.out << as_json(rows);
  return console.is_interrupted() ? std::max(worst, ExitStatus::Inconclusive) : worst;
}

std::vector<Option> compare_options(const std::shared_ptr<Plan>& plan) {
  const auto add_engines = [plan](Settings&, const std::string& text) {
    for (const std::string_view name : split(text, ',')) {
      plan->engines.push_back({std::string(name), choose(known_strategies(), name)});
    }
  };
  const auto add_variant = [plan](Settings&, const std::string& text) {
    Settings only_validated;
    reductions_option().apply(only_validated, text);
    plan->reductions_off.push_back(text == kBareFlag ? "--no-reduce" : "--no-reduce=" + text);
  };
  return {{OptionGroup::Own, "--strategy", "NAME,...",
           "Of smt-eager, smt-lazy, dpor, summary, auto, and nvcc, which is auto with --via nvcc. Default: the first "
           "four",
           add_engines},
          {OptionGroup::Own, "--no-reduce", "",
           "Run each strategy again with all reductions off or, as --no-reduce=NAME,..., some. May be repeated",
           add_variant}};
}

}  // namespace

Command compare_command() {
  using enum OptionGroup;
  const auto plan = std::make_shared<Plan>();
  return {.name = "compare",
          .summary = "Check each file with each engine and strategy, and set the results side by side",
          .groups = {Launch, Compilation, Semantics, Findings, Limits},
          .run = [plan](const Settings& settings, const Console& console) { return compare(*plan, settings, console); },
          .own_options = compare_options(plan),
          .formats = {Format::Text, Format::Csv, Format::Json},
          .operand_help = "Any input of check. Each file is checked by itself"};
}

}  // namespace gpubmc::cli

// gpubmc suite: runs the expectations that files state, several at a time and each in a process of its own.
#include <fmt/format.h>

#include <future>
#include <mutex>
#include <ostream>

#include "cli/commands/commands.hpp"
#include "cli/commands/expectations.hpp"
#include "cli/commands/selection.hpp"
#include "cli/options/option_values.hpp"
#include "cli/process/subprocess.hpp"
#include "core/support/files.hpp"
#include "core/support/strings.hpp"
#include "report/render/excerpt.hpp"
#include "report/render/junit.hpp"

namespace gpubmc::cli {
namespace {

struct SuiteSettings {
  Selection selection;
  bool only_lists = false;
  bool is_quiet = false;
  std::optional<std::string> junit_file;
};

struct Case {
  Expectation expectation;
  std::string got;
  std::optional<std::string> failure = "not run: the suite was interrupted";
  double seconds = 0;
};

std::vector<Case> select_cases(const SuiteSettings& suite, const std::vector<std::string>& paths) {
  std::vector<Expectation> found = find_expectations(paths);
  if (found.empty()) {
    throw InputError("there is no line `// gpubmc: ARGUMENTS => EXPECTED` in " + joined(paths, ", "));
  }
  const Selection& selection = suite.selection;
  std::erase_if(found, [&](const Expectation& expectation) { return !selection.matches(expectation.name()); });
  if (found.empty()) throw InputError("--filter matches no case; --list shows their names");
  std::vector<Case> cases;
  for (size_t at = 0; at < found.size(); ++at) {
    if (selection.owns(at)) cases.push_back({std::move(found[at])});
  }
  return cases;
}

// A case may ask for more time than the suite gives. If it asks badly, its own process will say so.
double longest_time(const Expectation& expectation, double usual) {
  const std::vector<std::string>& words = expectation.arguments;
  for (size_t at = 0; at < words.size(); ++at) {
    if (!words[at].starts_with("--timeout")) continue;
    const std::string_view value = words[at] == "--timeout" && at + 1 < words.size() ? words[at + 1] : words[at];
    usual = std::max(usual, std::strtod(std::string(split(value, '=').back()).c_str(), nullptr));
  }
  return usual;
}

// Later options win: the case's own over the suite's, and those over its share of the machine.
void run_case(Case& one, const Settings& settings, const Console& console, unsigned workers) {
  const Expectation& expectation = one.expectation;
  std::vector<std::string> arguments{expectation.is_repair ? "repair" : "check"};
  if (settings.memory_megabytes) {
    arguments.push_back(fmt::format("--memory-limit={}", std::max<uint64_t>(1, *settings.memory_megabytes / workers)));
  }
  arguments.insert(arguments.end(), settings.given.begin(), settings.given.end());
  arguments.push_back(fmt::format("--jobs={}", settings.options.jobs / workers));
  arguments.insert(arguments.end(), expectation.arguments.begin(), expectation.arguments.end());
  const IsolatedRun run =
      run_isolated(console, arguments, expectation.file, longest_time(expectation, settings.timeout_seconds));
  one.got = run.outcome();
  one.failure = mismatch(expectation, run);
  one.seconds = run.seconds;
}

void run_cases(std::vector<Case>& cases, const SuiteSettings& suite, const Settings& settings, const Console& console) {
  const auto workers = static_cast<unsigned>(std::min<size_t>(settings.options.jobs, cases.size()));
  std::atomic<size_t> next = 0;
  std::mutex progress;
  size_t done = 0;
  const auto work = [&] {
    for (size_t at = 0; !console.is_interrupted() && (at = next++) < cases.size();) {
      run_case(cases[at], settings, console, workers);
      if (suite.is_quiet) continue;
      const std::lock_guard lock(progress);
      console.err << fmt::format("[{}/{}] {} {:6.2f} s  {}\n", ++done, cases.size(),
                                 cases[at].failure ? "FAIL" : "ok  ", cases[at].seconds,
                                 report::printable(cases[at].expectation.name()));
    }
  };
  std::vector<std::future<void>> running(workers);
  for (std::future<void>& worker : running) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : running) worker.get();
}

size_t failures(const std::vector<Case>& cases) {
  return std::ranges::count_if(cases, [](const Case& one) { return one.failure.has_value(); });
}

std::string summary_text(const std::vector<Case>& cases) {
  std::string text;
  for (const Case& one : cases) {
    if (!one.failure) continue;
    text += "FAIL " + report::printable(one.expectation.name()) + "\n";
    for (const std::string_view line : split(*one.failure, '\n')) text += "  " + report::printable(line) + "\n";
  }
  return text + fmt::format("{} passed, {} failed\n", cases.size() - failures(cases), failures(cases));
}

std::string summary_junit(const std::vector<Case>& cases) {
  std::vector<report::TestCase> tests;
  tests.reserve(cases.size());
  for (const auto& [expectation, got, failure, seconds] : cases) {
    tests.push_back({expectation.name(), expectation.file, expectation.line, seconds,
                     failure ? report::TestCase::Status::Failed : report::TestCase::Status::Passed,
                     failure.value_or("")});
  }
  return report::render_junit(tests);
}

std::string summary_json(const std::vector<Case>& cases, bool have_run) {
  report::Json json{{"schema", 1}};
  if (have_run) json.update({{"passed", cases.size() - failures(cases)}, {"failed", failures(cases)}});
  json["cases"] = report::Json::array();
  for (const auto& [expectation, got, failure, seconds] : cases) {
    report::Json& entry =
        json["cases"].emplace_back(report::Json{{"name", expectation.name()},
                                                {"file", expectation.file},
                                                {"line", expectation.line},
                                                {"command", expectation.is_repair ? "repair" : "check"},
                                                {"arguments", expectation.arguments},
                                                {"expected", expectation.outcomes}});
    if (have_run)
      entry.update({{"passed", !failure}, {"got", got}, {"reason", failure.value_or("")}, {"seconds", seconds}});
  }
  return report::text_of(json);
}

ExitStatus run_suite(const SuiteSettings& suite, const Settings& settings, const Console& console) {
  std::vector<Case> cases = select_cases(suite, settings.request.files);
  if (suite.only_lists) {
    std::string names;
    for (const Case& one : cases) names += report::printable(one.expectation.name()) + "\n";
    console.out << (settings.format == Format::Json ? summary_json(cases, false) : names);
    return ExitStatus::Verified;
  }
  // A bad path then shows before the run, and a run that dies leaves failures, not an older run's passes.
  if (suite.junit_file) write_file(*suite.junit_file, summary_junit(cases));
  run_cases(cases, suite, settings, console);
  if (suite.junit_file) write_file(*suite.junit_file, summary_junit(cases));
  if (settings.format == Format::Text) console.out << summary_text(cases);
  if (settings.format == Format::Json) console.out << summary_json(cases, true);
  if (settings.format == Format::Junit) console.out << summary_junit(cases);
  if (failures(cases) == 0) return ExitStatus::Verified;
  return console.is_interrupted() ? ExitStatus::Inconclusive : ExitStatus::Violation;
}

std::vector<Option> suite_options(const std::shared_ptr<SuiteSettings>& suite) {
  using enum OptionGroup;
  return {
      {Own, "--filter", "PATTERN", "Only the cases whose names contain this; * and ? are wildcards. May be repeated",
       [suite](Settings&, const std::string& text) { suite->selection.filters.push_back(text); }},
      {Own, "--shard", "K/N", "Only the Kth of every N cases, from 1",
       [suite](Settings&, const std::string& text) { suite->selection.set_shard(text); }},
      flag(Own, "--list", "Print the names of the cases, and run none",
           [suite](Settings&) -> auto& { return suite->only_lists; }),
      flag(Own, "-q,--quiet", "Show no progress", [suite](Settings&) -> auto& { return suite->is_quiet; }),
      {Own, "--junit", "FILE", "Also write the results there, as JUnit XML",
       [suite](Settings&, const std::string& text) { suite->junit_file = text; }}};
}

}  // namespace

Command suite_command() {
  using enum OptionGroup;
  const auto suite = std::make_shared<SuiteSettings>();
  return {
      .name = "suite",
      .summary = "Run the expectations that files state in `// gpubmc:` and `// gpubmc-repair:` comments",
      .groups = {Compilation, Semantics, Search, Limits},
      .run = [suite](const Settings& settings, const Console& console) { return run_suite(*suite, settings, console); },
      .own_options = suite_options(suite),
      .formats = {Format::Text, Format::Json, Format::Junit},
      .operand = "PATH",
      .operand_help = "A file, or a folder to search for source files"};
}

}  // namespace gpubmc::cli

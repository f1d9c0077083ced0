// gpubmc scan: a verdict for every kernel of a project.
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "cli/commands/commands.hpp"
#include "cli/commands/suppressions.hpp"
#include "cli/options/option_values.hpp"
#include "cli/scan/baseline.hpp"
#include "cli/scan/emit.hpp"
#include "cli/scan/rows.hpp"
#include "cli/scan/scheduler.hpp"
#include "core/support/files.hpp"
#include "frontend/units.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::cli {
namespace {

namespace fs = std::filesystem;

// What would otherwise be the same error for every file.
void refuse_bad_usage(const ScanSettings& scan, const Settings& settings) {
  const frontend::Request& request = settings.request;
  if (!request.program_arguments.empty())
    throw InputError("scan runs no `main` with arguments; put all the paths before --, or all after it");
  if (request.architecture && !frontend::parse_architecture(*request.architecture))
    throw InputError("--arch " + *request.architecture + ": expected a name like sm_80 or gfx90a");
  if (std::ranges::count(request.defines, "") != 0) throw InputError("-D needs the name of a macro");
  if (std::ranges::count(request.include_paths, "") != 0) throw InputError("-I needs a folder");
  frontend::find_toolkit(request.cuda_path);
  if (scan.is_in_place && !scan.emits) throw InputError("--in-place goes with --emit");
  if (scan.emits && settings.format != Format::Text)
    throw InputError("--emit prints its lines in place of the report, so it takes no --format");
}

void write_pages(const std::string& folder, const report::ScanReport& report) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError("cannot make the folder " + folder + ": " + error.message());
  for (const auto& [name, text] : report::render_html(report)) {
    const std::string file = fs::path(folder) / name;
    const std::vector<std::string> lines = read_lines(file);
    if (!lines.empty() && std::ranges::count(lines, report::kPageMark) == 0)
      throw InputError("--html: " + file + " is not a page that gpubmc wrote; name another folder");
    write_file(file, text);
  }
}

void write_files(const ScanSettings& scan, const report::ScanReport& report) {
  if (scan.junit_file) write_file(*scan.junit_file, report::render_junit(report));
  if (scan.html_folder) write_pages(*scan.html_folder, report);
}

void print(report::ScanReport& report, const ScanSettings& scan, const Settings& settings, const Console& console) {
  if (scan.emits) {
    const ExpectationLines lines = expectations_of(report);
    console.out << (scan.is_in_place ? append_to_files(lines) : listing_of(lines));
    for (const std::string& warning : report.warnings) console.err << "warning: " << report::printable(warning) << "\n";
    console.err << report::totals_of(report) << "\n";
  } else if (settings.format == Format::Json) {
    console.out << report::render_json(report);
  } else if (settings.format == Format::Sarif) {
    console.out << report::render_sarif(report, version_number());
  } else if (settings.format == Format::Junit) {
    console.out << report::render_junit(report);
  } else {
    console.out << report::render_text(report, {console.colour_out}, scan.is_verbose);
  }
}

[[noreturn]] void refuse_empty(const ScanSettings& scan, const frontend::Request& request,
                               const std::vector<std::string>& warnings) {
  std::string reason = fmt::format("there is no kernel in {}{}",
                                   request.files.empty() ? *request.compile_commands : joined(request.files, ", "),
                                   scan.selection.filters.empty() ? "" : " that --filter matches");
  for (const std::string& warning : warnings) reason += "\n" + warning;
  throw InputError(reason);
}

ExitStatus status_of(report::ScanVerdict verdict) {
  if (verdict == report::ScanVerdict::Violation) return ExitStatus::Violation;
  return verdict <= report::ScanVerdict::Conditional ? ExitStatus::Verified : ExitStatus::Inconclusive;
}

ExitStatus run_scan(ScanSettings scan, const Settings& settings, const Console& console) {
  const auto start = std::chrono::steady_clock::now();
  refuse_bad_usage(scan, settings);
  if (std::ranges::any_of(settings.given, [](const std::string& option) { return option.starts_with("--timeout="); }))
    scan.effort.seconds = settings.timeout_seconds;
  const std::optional<Baseline> baseline(scan.baseline_file);
  const Sources sources = find_sources(settings.request.files, settings.request.compile_commands);
  if (sources.all.empty()) refuse_empty(scan, settings.request, sources.warnings);
  // A bad path then shows before the run, and a run that dies leaves a failure, not an older run's passes.
  write_files(scan, {.was_interrupted = true});
  std::vector<std::string> paths = settings.request.files;
  if (paths.empty()) std::ranges::transform(sources.all, std::back_inserter(paths), &Source::file);
  Project project(paths);
  const Share share(scan.selection, sources.all, project);
  const ResultCache cache(scan, settings);
  const std::vector<FileOutcome> outcomes =
      scan_files({scan, settings, cache, console.interrupt}, sources.all, share, project, console);
  report::ScanReport report = report_of(outcomes, sources, share, project);
  report.was_interrupted = console.is_interrupted();
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (report.rows.empty() && scan.selection.shards == 1 && !report.was_interrupted)
    refuse_empty(scan, settings.request, report.warnings);
  if (baseline) baseline->mark_known(report);
  write_files(scan, report);
  print(report, scan, settings, console);
  return status_of(report::verdict_of(report));
}

std::vector<Option> scan_options(const std::shared_ptr<ScanSettings>& scan) {
  using enum OptionGroup;
  using Text = const std::string&;
  return {{Findings, "--suppressions", "FILE", "Accept the findings that it lists, as lines `KIND FILE[:LINE] reason`",
           [scan](Settings&, Text file) {
             Suppressions().read(file);
             scan->suppression_files.push_back(file);
           }},
          {Own, "--instances", "N|all", "Instances of one template to check. Default: all that the time allows",
           [scan](Settings&, Text text) { scan->effort.instances = text == "all" ? UINT32_MAX : integer(text, 1); }},
          {Own, "--filter", "PATTERN",
           "Only the kernels whose names or files contain this; * and ? are wildcards. May be repeated",
           [scan](Settings&, Text text) { scan->selection.filters.push_back(text); }},
          {Own, "--shard", "K/N", "Only the kernels of the Kth of every N files, from 1",
           [scan](Settings&, Text text) { scan->selection.set_shard(text); }},
          {Own, "--baseline", "FILE", "Report and fail only for what this JSON of an earlier scan does not have",
           [scan](Settings&, Text file) { scan->baseline_file = file; }},
          flag(Own, "--emit", "Print the expectation lines for `gpubmc suite`, in place of the report",
               [scan](Settings&) -> auto& { return scan->emits; }),
          flag(Own, "--in-place", "With --emit: add the lines at the ends of their files",
               [scan](Settings&) -> auto& { return scan->is_in_place; }),
          // The extension is required, lest a forgotten name make the option take a source file and overwrite it.
          {Own, "--junit", "FILE", "Also write the results there, as JUnit XML",
           [scan](Settings&, Text file) {
             if (!has_extension(file, {".xml"})) expected("a file that ends in .xml", file);
             scan->junit_file = file;
           }},
          {Own, "--html", "FOLDER", "Also write index.html there, and a page for each kernel",
           [scan](Settings&, Text folder) { scan->html_folder = folder; }},
          flag(Own, "-v,--verbose", "Show every launch, note and command of every kernel",
               [scan](Settings&) -> auto& { return scan->is_verbose; }),
          flag(Own, "-q,--quiet", "Show no progress", [scan](Settings&) -> auto& { return scan->is_quiet; })};
}

}  // namespace

Command scan_command() {
  using enum OptionGroup;
  const auto scan = std::make_shared<ScanSettings>();
  return {
      .name = "scan",
      .summary = "Give a verdict for every kernel of a project, in the launches that its host code makes",
      .groups = {Compilation, Semantics, Limits},
      .run = [scan](const Settings& settings, const Console& console) { return run_scan(*scan, settings, console); },
      .own_options = scan_options(scan),
      .formats = {Format::Text, Format::Json, Format::Sarif, Format::Junit},
      .operand = "PATH",
      .operand_help = "A file, or a folder to search; with -p, optional",
      .database_suffices = true,
      .own_help = {{"--timeout", fmt::format("For one kernel. Default: {}", scan->effort.seconds)},
                   {"--memory-limit", "For all jobs together. Default: four fifths of the free memory"},
                   {"-j,--jobs", "Compilations and kernels at a time. Default: one for each core"},
                   {"--arch", "The GPU that the code is told it runs on. Default: sm_80, or newer where needed"},
                   {"--no-cache", "Neither read nor write the cache of compilations and results"}}};
}

}  // namespace gpubmc::cli

#include <fmt/format.h>

#include <algorithm>

#include "report/render/escaping.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::report {

std::string command_of(const CheckRun& run) {
  std::string command = "gpubmc check";
  for (const std::string& word : run.arguments) command += " " + shell_word(word);
  return command;
}

std::string launch_of(const CheckRun& run) {
  return run.origin.empty() ? run.launch : fmt::format("{} ({})", run.launch, run.origin);
}

std::string place_of(const KernelName& kernel) {
  return kernel.line == 0 ? kernel.file : fmt::format("{}:{}", kernel.file, kernel.line);
}

std::vector<Detail> details_of(const ScanRow& row, size_t most_runs) {
  std::vector<Detail> details;
  if (!row.reason.empty() && row.is_undecided()) details.push_back({"reason", row.reason});
  const bool is_conditional = row.verdict == ScanVerdict::Conditional;
  for (const ScanFinding& finding : row.findings) {
    if (!is_conditional) details.push_back({finding.is_new ? "finding" : "known", headline(finding.explanation)});
  }
  for (const std::string& condition : row.conditions) details.push_back({"if", condition});
  for (size_t at = 0; at < std::min(row.runs.size(), most_runs); ++at) {
    const CheckRun& run = row.runs[at];
    if (!run.launch.empty()) details.push_back({"launch", launch_of(run)});
    details.push_back({"repeat", command_of(run), true});
  }
  if (row.runs.size() > most_runs)
    details.push_back({"and", fmt::format("{} more (--verbose)", row.runs.size() - most_runs)});
  for (size_t at = 0; at < std::min(row.counterexamples.size(), most_runs); ++at) {
    const CheckRun& run = row.counterexamples[at];
    for (const Explanation& finding : run.report.findings) details.push_back({"else", headline(finding)});
    details.push_back({"repeat", command_of(run), true});
  }
  for (const std::string& note : row.notes) details.push_back({"note", note});
  return details;
}

}  // namespace gpubmc::report

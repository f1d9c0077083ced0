// A scan's report for programs, and for a later scan as its baseline.
#include <algorithm>

#include "report/render/json.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::report {
namespace {

Json commands_of(const std::vector<CheckRun>& runs) {
  Json commands = Json::array();
  for (const CheckRun& run : runs) commands.push_back(run.arguments);
  return commands;
}

Json launches_of(const std::vector<CheckRun>& runs) {
  Json launches = Json::array();
  for (const CheckRun& run : runs) {
    launches.push_back({{"launch", run.launch},
                        {"origin", run.origin},
                        {"verdict", name(run.report.verdict)},
                        {"assumptions", run.report.assumptions},
                        {"notes", run.report.notes},
                        {"suppressed", run.report.suppressed.size()}});
  }
  return launches;
}

Json json_of(const ScanRow& row, bool has_baseline) {
  Json findings = Json::array();
  for (const ScanFinding& finding : row.findings) {
    Json& json = findings.emplace_back(json_of(finding.explanation));
    json["id"] = finding.id;
    json["command"] = row.evidence()[finding.run].arguments;
    if (has_baseline) json["new"] = finding.is_new;
  }
  Json json{{"name", row.kernel.name},
            {"file", row.kernel.file},
            {"line", row.kernel.line},
            {"path", row.path},
            {"verdict", name(row.verdict)},
            {"reason", row.reason},
            {"findings", findings},
            {"commands", commands_of(row.runs)},
            {"conditions", row.conditions},
            {"launches", launches_of(row.runs)},
            {"counterexamples", commands_of(row.counterexamples)},
            {"notes", row.notes},
            {"seconds", row.seconds},
            {"cached", row.is_cached}};
  if (has_baseline) json["new"] = row.is_new;
  return json;
}

}  // namespace

std::string render_json(const ScanReport& scan) {
  Json kernels = Json::array();
  for (const ScanRow& row : scan.rows) kernels.push_back(json_of(row, scan.has_baseline));
  Json totals = Json::object();
  for (const ScanVerdict verdict : kScanVerdicts)
    totals[std::string(name(verdict))] = std::ranges::count(scan.rows, verdict, &ScanRow::verdict);
  return text_of({{"schema", 1},
                  {"verdict", name(verdict_of(scan))},
                  {"reason", totals_of(scan)},
                  {"kernels", kernels},
                  {"totals", totals},
                  {"warnings", scan.warnings},
                  {"files", scan.files},
                  {"seconds", scan.seconds},
                  {"interrupted", scan.was_interrupted}});
}

}  // namespace gpubmc::report

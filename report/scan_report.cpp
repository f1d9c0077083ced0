#include "report/scan_report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpubmc::report {

ScanVerdict verdict_of(const ScanReport& scan) {
  ScanVerdict worst = scan.was_interrupted ? ScanVerdict::Inconclusive : ScanVerdict::Verified;
  for (const ScanRow* row : new_rows_of(scan)) worst = std::max(worst, row->verdict);
  return worst;
}

std::string totals_of(const ScanReport& scan) {
  const auto counted = [](size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  std::vector<std::string> parts;
  parts.reserve(kScanVerdicts.size());
  for (const ScanVerdict verdict : kScanVerdicts)
    parts.push_back(fmt::format("{} {}", std::ranges::count(scan.rows, verdict, &ScanRow::verdict), name(verdict)));
  std::string text = fmt::format("{} in {}: {}", counted(scan.rows.size(), "kernel"), counted(scan.files, "file"),
                                 fmt::join(parts, ", "));
  if (scan.has_baseline) text += fmt::format("; {} new since the baseline", new_rows_of(scan).size());
  if (scan.was_interrupted) text += "; the scan was interrupted";
  return text;
}

std::vector<const ScanRow*> new_rows_of(const ScanReport& scan) {
  std::vector<const ScanRow*> rows;
  for (const ScanRow& row : scan.rows) {
    if (row.is_new) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(), &ScanRow::verdict);
  return rows;
}

std::vector<SharedFinding> new_findings_of(const ScanReport& scan) {
  std::vector<SharedFinding> shared;
  std::map<std::string, size_t> by_place;
  for (const ScanRow& row : scan.rows) {
    for (const ScanFinding& finding : row.findings) {
      if (row.verdict != ScanVerdict::Violation || !finding.is_new) continue;
      const auto [known, is_first] = by_place.emplace(finding.place, shared.size());
      if (is_first) shared.push_back({&finding});
      shared[known->second].rows.push_back(&row);
    }
  }
  return shared;
}

}  // namespace gpubmc::report

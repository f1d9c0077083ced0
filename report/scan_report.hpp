// All that a scan has found, as one row for each kernel. Like a Report, this is plain data.
#pragma once

#include "report/kernel_result.hpp"

namespace gpubmc::report {

constexpr bool is_undecided(ScanVerdict verdict) {
  return verdict == ScanVerdict::Inconclusive || verdict == ScanVerdict::Error;
}

struct ScanFinding {
  Explanation explanation;
  size_t run = 0;     // among its row's evidence()
  std::string place;  // the same for findings of one kind at the same lines
  std::string id;     // the same if those lines move, or the files do
  bool is_new = true;
};

// The arguments of its runs are complete. A row without a name stands for a whole file.
struct ScanRow : KernelResult {
  std::string path;  // of its file, within the project
  std::vector<ScanFinding> findings;
  double seconds = 0;
  bool is_cached = false;
  bool is_new = true;  // against the baseline, if there is one

  const std::vector<CheckRun>& evidence() const { return verdict == ScanVerdict::Conditional ? counterexamples : runs; }
  bool is_undecided() const { return report::is_undecided(verdict); }
  std::string title() const { return kernel.name.empty() ? "(the whole file)" : kernel.name; }
};

struct ScanReport {
  std::vector<ScanRow> rows;  // by file and line
  std::vector<std::string> warnings;
  size_t files = 0;  // that were compiled, or tried
  double seconds = 0;
  bool has_baseline = false;
  bool was_interrupted = false;
};

inline constexpr std::array kScanVerdicts{ScanVerdict::Verified, ScanVerdict::Conditional, ScanVerdict::Violation,
                                          ScanVerdict::Inconclusive, ScanVerdict::Error};

// The worst of the rows that are new. An interrupted scan is at best inconclusive.
ScanVerdict verdict_of(const ScanReport& scan);
// "12 kernels in 3 files: 9 verified, ..."
std::string totals_of(const ScanReport& scan);
// The rows that are new, the worst first.
std::vector<const ScanRow*> new_rows_of(const ScanReport& scan);

// A new finding of a violation, with every row that has one at its place.
struct SharedFinding {
  const ScanFinding* finding = nullptr;  // of the first row
  std::vector<const ScanRow*> rows;
};

std::vector<SharedFinding> new_findings_of(const ScanReport& scan);

}  // namespace gpubmc::report

// What a scan has found out about one kernel. Like a Report, this is plain data.
#pragma once

#include "report/report.hpp"

namespace gpubmc::report {

// From best to worst.
enum class ScanVerdict : uint8_t { Verified, Conditional, Inconclusive, Error, Violation };

constexpr std::string_view name(ScanVerdict verdict) {
  return std::array{"verified", "conditional", "inconclusive", "error", "violation"}[static_cast<size_t>(verdict)];
}

// A kernel as it is written. All instances of a template are one.
struct KernelName {
  std::string name;  // without template arguments, unless there is only one instance
  std::string file;
  uint32_t line = 0;
};

// One run of `check`.
struct CheckRun {
  // The file, then the options. Those that the user gave to the scan are added by whoever runs or shows it.
  std::vector<std::string> arguments;
  std::string launch;  // in words: the instance and the sizes
  std::string origin;  // in words: where they were taken from
  Report report;
};

struct KernelResult {
  KernelName kernel;
  ScanVerdict verdict = ScanVerdict::Inconclusive;
  std::string reason;                   // of Inconclusive and Error
  std::vector<std::string> conditions;  // of Conditional
  // Each of these gives the verdict again: all are proofs for Verified and Conditional.
  std::vector<CheckRun> runs;
  // Of Conditional: what is found without the conditions.
  std::vector<CheckRun> counterexamples;
  std::vector<std::string> notes;  // such as the accesses that no proof reached
};

}  // namespace gpubmc::report

// A scan as tests, one for each kernel.
#include <fmt/format.h>

#include <utility>

#include "report/render/junit.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::report {
namespace {

TestCase::Status status_of(const ScanRow& row) {
  if (row.verdict <= ScanVerdict::Conditional) return TestCase::Status::Passed;
  if (!row.is_new) return TestCase::Status::Skipped;
  return row.is_undecided() ? TestCase::Status::Error : TestCase::Status::Failed;
}

}  // namespace

std::string render_junit(const ScanReport& scan) {
  std::vector<TestCase> cases;
  std::map<std::pair<std::string, std::string>, size_t> uses;  // a server merges tests of one name
  for (const ScanRow& row : scan.rows) {
    std::string text = fmt::format("{}{}", name(row.verdict), row.is_new ? "" : ", as in the baseline");
    const char* separator = "; ";
    for (const Detail& detail : details_of(row))
      text += fmt::format("{}{}: {}", std::exchange(separator, "\n"), detail.label, detail.text);
    const size_t use = ++uses[{row.kernel.file, row.title()}];
    cases.push_back({use == 1 ? row.title() : fmt::format("{} ({})", row.title(), use), row.kernel.file,
                     row.kernel.line, row.seconds, status_of(row), text});
  }
  if (scan.was_interrupted)
    cases.push_back({"scan", "gpubmc", 0, 0, TestCase::Status::Error, "the scan has not come to its end"});
  return render_junit(cases);
}

}  // namespace gpubmc::report

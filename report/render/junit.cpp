#include "report/render/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/support/strings.hpp"
#include "report/render/escaping.hpp"

namespace gpubmc::report {
namespace {

using Status = TestCase::Status;

std::string element_of(const TestCase& one) {
  const std::string start =
      fmt::format(R"(    <testcase classname="{0}" name="{1}" file="{0}" line="{2}" time="{3:.3f}")",
                  xml_text(one.file), xml_text(one.name), one.line, one.seconds);
  if (one.status == Status::Passed && one.text.empty()) return start + "/>\n";
  const char* tag = std::array{"system-out", "failure", "error", "skipped"}[static_cast<size_t>(one.status)];
  const std::string message =
      one.status == Status::Passed ? "" : fmt::format(R"( message="{}")", xml_text(split(one.text, '\n')[0]));
  return fmt::format("{0}>\n      <{1}{2}>{3}</{1}>\n    </testcase>\n", start, tag, message, xml_text(one.text));
}

}  // namespace

std::string render_junit(const std::vector<TestCase>& cases) {
  std::string body;
  double seconds = 0;
  for (const TestCase& one : cases) {
    seconds += one.seconds;
    body += element_of(one);
  }
  const auto count = [&](Status status) { return std::ranges::count(cases, status, &TestCase::status); };
  const std::string totals = fmt::format(R"(name="gpubmc" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                                         cases.size(), count(Status::Failed), count(Status::Error), seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      totals, body);
}

}  // namespace gpubmc::report

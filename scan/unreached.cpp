#include "scan/unreached.hpp"

#include <fmt/format.h>

#include <set>

namespace gpubmc::scan {
namespace {

constexpr size_t kMostListedLines = 12;

}  // namespace

std::optional<std::string> describe_unreached(const report::KernelResult& result) {
  using Line = std::pair<std::string, uint32_t>;
  std::set<Line> lines;
  for (const report::CheckRun& run : result.runs) {
    for (const report::Location& place : run.report.unreached) lines.emplace(place.file, place.line);
  }
  for (const report::CheckRun& run : result.runs) {
    for (const report::Location& place : run.report.reached) lines.erase({place.file, place.line});
  }
  std::vector<std::string> listed;
  for (const auto& [file, line] : lines) {
    if (listed.size() < kMostListedLines)
      listed.push_back(file == result.kernel.file ? std::to_string(line) : fmt::format("{}:{}", file, line));
  }
  if (lines.empty()) return std::nullopt;
  return fmt::format("no proof reached the accesses or barriers of line{} {}{}", lines.size() > 1 ? "s" : "",
                     fmt::join(listed, ", "),
                     lines.size() > listed.size() ? fmt::format(" and {} more", lines.size() - listed.size()) : "");
}

}  // namespace gpubmc::scan

// A scan's report for people.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/support/strings.hpp"
#include "report/render/colours.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kWidestName = 40;
constexpr size_t kBriefRuns = 3;

class ScanWriter {
 public:
  ScanWriter(TextStyle style, bool is_verbose) : style_(style), is_verbose_(is_verbose) {}

  std::string render(const ScanReport& scan) {
    for (const SharedFinding& shared : new_findings_of(scan)) write(shared);
    const std::vector<const ScanRow*> rows = new_rows_of(scan);
    size_t width = 0;
    for (const ScanRow* row : rows) width = std::clamp(row->title().size(), width, kWidestName);
    for (const ScanRow* row : rows) write(*row, width);
    if (!rows.empty()) out_ += "\n";
    for (const std::string& warning : scan.warnings)
      out_ += painted("warning: ", kYellow, style_.colour) + printable(warning) + "\n";
    return out_ + painted(totals_of(scan), kBold, style_.colour) + fmt::format(" ({:.0f} s)\n", scan.seconds);
  }

 private:
  // Clang's messages follow the first line of a reason.
  void write(const Detail& detail) {
    std::string label = std::string(detail.label) + ":";
    for (const std::string_view line : split(detail.text, '\n')) {
      out_ += fmt::format("    {:<8} {}\n", std::exchange(label, ""), printable(line));
      if (!is_verbose_ && detail.label == "reason" && !line.ends_with(':')) break;
    }
  }

  void write(const SharedFinding& shared) {
    out_ += render_text(shared.finding->explanation, style_);
    std::vector<std::string> kernels;
    kernels.reserve(shared.rows.size());
    for (const ScanRow* row : shared.rows) kernels.push_back(row->kernel.name);
    const CheckRun& run = shared.rows[0]->evidence()[shared.finding->run];
    write({"kernel", fmt::format("{}", fmt::join(kernels, ", "))});
    write({"launch", launch_of(run)});
    write({"repeat", command_of(run)});
    out_ += "\n";
  }

  static std::string brief_of(const ScanRow& row) {
    std::string text = row.runs.empty() ? "" : "  " + launch_of(row.runs[0]);
    if (row.runs.size() > 1) text += fmt::format(", and {} more", row.runs.size() - 1);
    if (!row.notes.empty()) text += fmt::format("; {} note{}", row.notes.size(), row.notes.size() == 1 ? "" : "s");
    return text;
  }

  void write(const ScanRow& row, size_t width) {
    constexpr std::array kColours{kGreen, kCyan, kYellow, kMagenta, kRed};
    const bool is_brief = row.verdict == ScanVerdict::Verified && !is_verbose_;
    out_ +=
        painted(fmt::format("{:<12}", name(row.verdict)), kColours[static_cast<size_t>(row.verdict)], style_.colour);
    out_ += fmt::format("  {:<{}}  {}\n", printable(row.title()), width,
                        printable(place_of(row.kernel) + (is_brief ? brief_of(row) : "")));
    if (is_brief && !row.runs.empty()) write({"repeat", command_of(row.runs[0])});
    if (is_brief) return;
    for (const Detail& detail : details_of(row, is_verbose_ ? SIZE_MAX : kBriefRuns)) write(detail);
  }

  TextStyle style_;
  bool is_verbose_;
  std::string out_;
};

}  // namespace

std::string render_text(const ScanReport& scan, TextStyle style, bool is_verbose) {
  return ScanWriter(style, is_verbose).render(scan);
}

}  // namespace gpubmc::report

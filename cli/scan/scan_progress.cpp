#include "cli/scan/scan_progress.hpp"

#include <fmt/format.h>

#include <ostream>

#include "cli/process/progress.hpp"
#include "report/render/excerpt.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::cli {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval{250};

}  // namespace

ScanProgress::~ScanProgress() {
  if (drawn_at_) replace_line(console_.err, "");
}

void ScanProgress::tell(const report::KernelResult& result, double seconds, bool is_cached) {
  ++results_;
  if (result.verdict == report::ScanVerdict::Violation) ++violations_;
  if (is_quiet_ || console_.shows_progress) return;
  console_.err << fmt::format("[file {}/{}] {:<12} {:>8}  {}\n", std::min(finished_files_ + 1, files_), files_,
                              name(result.verdict), is_cached ? "cached" : fmt::format("{:.2f} s", seconds),
                              report::printable(report::place_of(result.kernel) + " " + result.kernel.name));
}

void ScanProgress::redraw(const std::string& doing) {
  const Clock::time_point now = Clock::now();
  if (is_quiet_ || !console_.shows_progress || now < drawn_at_.value_or(start_) + kRedrawInterval) return;
  drawn_at_ = now;
  replace_line(console_.err, fmt::format("{} s: {} of {} files, {} kernels, {} with a violation; at {}",
                                         std::chrono::duration_cast<std::chrono::seconds>(now - start_).count(),
                                         finished_files_, files_, results_, violations_, report::printable(doing)));
}

}  // namespace gpubmc::cli

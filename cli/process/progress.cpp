#include "cli/process/progress.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ostream>
#include <utility>

namespace gpubmc::cli {
namespace {

constexpr double kQuietSeconds = 1;
constexpr double kRedrawSeconds = 0.25;
constexpr double kSecondsBeforeEstimate = 1;
constexpr std::string_view kEraseLine = "\r\x1b[K";
// A line that wrapped could not be erased.
constexpr std::string_view kNoWrap = "\x1b[?7l";
constexpr std::string_view kWrap = "\x1b[?7h";

}  // namespace

void replace_line(std::ostream& terminal, std::string_view text) {
  terminal << kEraseLine << (text.empty() ? "" : fmt::format("{}{}{}", kNoWrap, text, kWrap)) << std::flush;
}

void ProgressLine::update(double seconds) {
  const Mark now{progress_.phase, progress_.done, progress_.total, seconds};
  const bool went_back = now.done < std::exchange(last_done_, now.done);
  if (went_back || now.phase != start_.phase || now.total != start_.total) start_ = now;
  if (seconds < (drawn_at_ ? *drawn_at_ + kRedrawSeconds : kQuietSeconds)) return;
  drawn_at_ = seconds;
  replace_line(terminal_, text(now));
}

void ProgressLine::erase() {
  if (std::exchange(drawn_at_, std::nullopt)) replace_line(terminal_, "");
}

std::string ProgressLine::text(const Mark& now) const {
  constexpr std::array kPhases{"compiling", "unrolling", "solving", "exploring"};
  std::string line = fmt::format("{:.0f} s: {}", std::floor(now.seconds), kPhases[static_cast<size_t>(now.phase)]);
  if (now.total > 0 && now.done <= now.total) {
    line += fmt::format(" {} of {} {}", now.done, now.total,
                        now.phase == Progress::Phase::Unrolling ? "blocks" : "questions");
    if (const double taken = now.seconds - start_.seconds; taken >= kSecondsBeforeEstimate && now.done > start_.done) {
      const double each = taken / static_cast<double>(now.done - start_.done);
      line += fmt::format(" (about {:.0f} s more)", std::ceil(each * static_cast<double>(now.total - now.done)));
    }
  }
  if (const uint64_t bound = progress_.bound; bound > 0) line += fmt::format(", bound {}", bound);
  if (const uint64_t executions = progress_.executions; executions > 0)
    line += fmt::format(", {} executions", executions);
  return line;
}

}  // namespace gpubmc::cli

#include "core/support/budget.hpp"

#include <unistd.h>

#include <fstream>
#include <sstream>

namespace gpubmc {
namespace {

constexpr std::chrono::milliseconds kMemoryPollInterval{4};

uint64_t resident_megabytes() {
  uint64_t total_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE)) >> 20;
}

}  // namespace

Budget::Budget(std::optional<double> seconds, std::optional<uint64_t> megabytes, const Budget* parent)
    : parent_(parent), seconds_(seconds), megabytes_(megabytes) {}

bool Budget::memory_exceeded(Clock::time_point now) const {
  if (!out_of_memory_ && now - memory_read_at_.load() > kMemoryPollInterval) {
    memory_read_at_ = now;
    if (resident_megabytes() > *megabytes_) out_of_memory_ = true;
  }
  return out_of_memory_;
}

std::optional<std::string> Budget::spent() const {
  if (cancelled_) return "the check was interrupted";
  const Clock::time_point now = seconds_ || megabytes_ ? Clock::now() : start_;
  if (seconds_ && std::chrono::duration<double>(now - start_).count() > *seconds_) {
    std::ostringstream reason;
    reason << "the time limit of " << *seconds_ << " s was reached; raise --timeout or check a smaller launch";
    return reason.str();
  }
  if (megabytes_ && memory_exceeded(now)) {
    return "the memory limit of " + std::to_string(*megabytes_) +
           " MB was reached; raise --memory-limit or check a smaller launch";
  }
  return parent_ != nullptr ? parent_->spent() : std::nullopt;
}

std::optional<uint64_t> Budget::megabytes() const {
  const std::optional<uint64_t> inherited = parent_ != nullptr ? parent_->megabytes() : std::nullopt;
  return megabytes_ && (!inherited || *megabytes_ < *inherited) ? megabytes_ : inherited;
}

void Budget::check() const {
  if (const auto reason = spent()) throw LimitReached(*reason);
}

}  // namespace gpubmc

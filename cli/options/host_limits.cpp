#include "cli/options/host_limits.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

namespace gpubmc::cli {
namespace {

// Of a file with lines such as "VmHWM: 1024 kB".
std::optional<uint64_t> megabytes_in(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string word; lines >> word;) {
    if (uint64_t kilobytes = 0; word == key && lines >> kilobytes) return kilobytes >> 10;
  }
  return std::nullopt;
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

std::optional<uint64_t> free_megabytes() {
  std::optional<uint64_t> least = megabytes_in("/proc/meminfo", "MemAvailable:");
  for (const char* limit : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (uint64_t bytes = 0; std::ifstream(limit) >> bytes) least = std::min(least.value_or(UINT64_MAX), bytes >> 20);
  }
  return least;
}

std::optional<uint64_t> resident_megabytes() { return megabytes_in("/proc/self/status", "VmRSS:"); }

std::optional<uint64_t> peak_megabytes() { return megabytes_in("/proc/self/status", "VmHWM:"); }

}  // namespace gpubmc::cli

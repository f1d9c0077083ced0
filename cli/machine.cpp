#include "cli/machine.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

namespace gpubmc::cli {

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

std::optional<uint64_t> free_megabytes() {
  std::optional<uint64_t> least;
  const auto at_most = [&](uint64_t megabytes) { least = std::min(least.value_or(megabytes), megabytes); };
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (uint64_t kilobytes = 0; word == "MemAvailable:" && meminfo >> kilobytes) at_most(kilobytes >> 10);
  }
  for (const char* limit : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (uint64_t bytes = 0; std::ifstream(limit) >> bytes) at_most(bytes >> 20);
  }
  return least;
}

}  // namespace gpubmc::cli

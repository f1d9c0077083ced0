// What this process may use of the machine, for the default limits.
#pragma once

#include <cstdint>
#include <optional>

namespace gpubmc::cli {

unsigned usable_cores();
// Within the limit of a container, if there is one.
std::optional<uint64_t> free_megabytes();
std::optional<uint64_t> resident_megabytes();
// The most that this process has held so far.
std::optional<uint64_t> peak_megabytes();

}  // namespace gpubmc::cli

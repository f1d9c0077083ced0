// Assertions that stay on in every build. A broken invariant could end in a wrong `verified`, so it ends the check as
// an internal error instead. Checks too slow for that run only under Options::validates.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace gpubmc {

[[noreturn, gnu::cold, gnu::noinline]] inline void invariant_broken(std::string_view claim) {
  throw std::logic_error("broken invariant: " + std::string(claim));
}

inline void invariant(bool holds, const char* claim) {
  if (!holds) invariant_broken(claim);
}

}  // namespace gpubmc

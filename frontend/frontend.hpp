// Any input to Code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/code.hpp"
#include "core/context.hpp"

namespace gpubmc::frontend {

struct Request {
  std::vector<std::string> files;
  std::optional<std::string> kernel;
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::vector<std::string> arguments;  // NAME=VALUE
  uint32_t shared_bytes = 0;
  std::optional<uint32_t> warp_size;
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<std::string> include_paths;
  std::optional<std::string> standard;
  bool volatile_is_relaxed = false;
};

// The result is finished. Throws InputError, with clang's message for a compile error, or LimitReached.
Code load(const Request& request, Context& context);

}  // namespace gpubmc::frontend

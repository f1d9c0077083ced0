// Reads a command of nvcc, gcc, clang or hipcc as that compiler does, for all that decides what its file means. Each
// option is carried over, or is known to leave the meaning alone, or is recorded as unknown.
#pragma once

#include <deque>
#include <filesystem>

#include "frontend/units.hpp"

namespace gpubmc::frontend {

using Words = std::deque<std::string>;

// As a shell would.
Words split_command(std::string_view command);

// `folder` is where the command runs. Throws InputError.
void apply_command(Words words, const std::filesystem::path& folder, const Request& request, Unit& unit);

}  // namespace gpubmc::frontend

// Writes patched sources so that no failure, at any moment, loses what a file held.
#pragma once

#include "repair/repair.hpp"

namespace gpubmc::cli {

// Both return a line for each file written, and throw InputError. A source that is replaced is first kept as FILE.orig.
std::vector<std::string> write_in_place(const std::vector<repair::PatchedFile>& files);
// `output` is a file, or a folder that exists.
std::vector<std::string> write_output(const std::vector<repair::PatchedFile>& files, const std::string& output);

}  // namespace gpubmc::cli

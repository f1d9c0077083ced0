// Files that the build puts into the program, so that it runs from anywhere.
#pragma once

#include <string_view>
#include <vector>

namespace gpubmc::frontend {

struct EmbeddedFile {
  std::string_view path;
  std::string_view contents;
};

std::vector<EmbeddedFile> replacement_headers();  // the folder headers/
std::string_view runtime_bitcode();               // the folder runtime/, compiled
std::string_view tracer_library();                // cache/tracer.c, compiled

}  // namespace gpubmc::frontend

// The files that a scan compiles.
#pragma once

#include <filesystem>
#include <optional>

#include "cli/scan/kernel_texts.hpp"

namespace gpubmc::cli {

struct Source {
  enum class Kind : uint8_t {
    Unit,
    Header,   // compiled only for kernels that no unit has instantiated
    Unbuilt,  // under a scanned path, but not in the database
  };

  std::string file;            // as the user would name it
  std::filesystem::path path;  // the real one
  Kind kind = Kind::Unit;
  bool is_named = false;  // on the command line
  FileText text;
  std::optional<std::string> fault;  // why it cannot be read
};

struct Sources {
  std::vector<Source> all;  // in the order of their paths
  std::vector<std::string> warnings;
};

// Throws InputError for a path that is missing or is of no kind that has kernels, and for a bad database.
Sources find_sources(const std::vector<std::string>& paths, const std::optional<std::string>& database);

}  // namespace gpubmc::cli

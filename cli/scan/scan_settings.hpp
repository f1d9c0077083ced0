// What a scan is told beyond the options that all commands share.
#pragma once

#include "cli/commands/selection.hpp"
#include "cli/options/options.hpp"
#include "scan/scan.hpp"

namespace gpubmc::cli {

struct ScanSettings {
  scan::Effort effort;
  Selection selection;
  std::vector<std::string> suppression_files;
  std::optional<std::string> baseline_file;
  std::optional<std::string> junit_file;
  std::optional<std::string> html_folder;
  bool emits = false;
  bool is_in_place = false;
  bool is_verbose = false;
  bool is_quiet = false;
};

}  // namespace gpubmc::cli

// The subcommands. Each is one file, and one row of the list in command_line.cpp.
#pragma once

#include "cli/cli.hpp"
#include "cli/options.hpp"
#include "cli/report.hpp"

namespace gpubmc::cli {

struct Command {
  std::string name;
  std::string summary;
  std::vector<OptionGroup> groups;
  ExitStatus (*run)(const Settings&, const Console&) = nullptr;
};

Command check_command();

// Writes the report in the chosen format, and gives the status that goes with it.
ExitStatus deliver(const Report& report, const Settings& settings, const Console& console);

}  // namespace gpubmc::cli

// The subcommands. Each is one file, or for `scan` a folder, and one entry of the list in commands.cpp.
#pragma once

#include "cli/options/options.hpp"
#include "cli/process/console.hpp"
#include "cli/process/watchdog.hpp"
#include "report/report.hpp"

namespace gpubmc::cli {

struct Command {
  std::string name;
  std::string summary;
  std::vector<OptionGroup> groups;  // of option_table()
  // May throw: what from_failure() makes of the exception is then the command's report.
  std::function<ExitStatus(const Settings&, const Console&)> run;
  // Options of this command alone. They can fill in a struct that they share with `run` through a shared_ptr.
  std::vector<Option> own_options;
  std::vector<Format> formats{Format::Text, Format::Json};
  std::string operand = "FILE";
  std::string operand_help = "CUDA, HIP, OpenCL C, C or C++ source, or LLVM IR";
  bool database_suffices = false;               // -p may stand for the operands
  std::map<std::string, std::string> own_help;  // for options of the table that mean something else here
};

using Loader = std::function<Code(const frontend::Request&, Context&)>;

Command scan_command();
// For a scan, `load` stands for load_input(), and `delivery` takes the report in place of the console.
Command check_command(Loader load = {}, Watchdog::Delivery delivery = {});
Command repair_command();
Command relax_command();
Command kernels_command();
Command litmus_command();
Command compare_command();
Command suite_command();

std::vector<Command> commands();
// Its own, those of its groups, and --format.
std::vector<Option> options_of(const Command& command);

// What the command would be run with. `arguments` follow its name. Throws InputError.
Settings parse_arguments(const Command& command, const std::vector<std::string>& arguments);

bool asks_for_scan(const std::vector<std::string>& arguments);
// The format in which a failure is to be reported.
Format requested_format(const std::vector<std::string>& arguments);

// With the versions of LLVM and Z3.
std::string version();
std::string_view version_number();

// Source files or a litmus test, by their extension.
Code load_input(const frontend::Request& request, Context& context);

// Writes the report in the chosen format, and gives the status that goes with it.
ExitStatus deliver(const report::Report& report, const Settings& settings, const Console& console);

// The same for what has ended a scan, whose JSON always has its list of kernels.
ExitStatus deliver_for_scan(const report::Report& failure, Format format, const Console& console);

// For a Watchdog: writes a report with `own`, or else with deliver(), and reports a failure to write it.
Watchdog::Delivery last_delivery(const Settings& settings, const Console& console, Watchdog::Delivery own = {});

}  // namespace gpubmc::cli

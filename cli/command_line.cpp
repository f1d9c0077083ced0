// Binds the option table to CLI11, runs the chosen command, and sees that whatever happens ends in a report.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <ostream>

#include "cli/commands.hpp"
#include "cli/render.hpp"

namespace gpubmc::cli {
namespace {

std::vector<Command> commands() { return {check_command()}; }

// A usage error stops the parser, perhaps before --format, and must still come in the format that was asked for.
Format requested_format(const std::vector<std::string>& arguments) {
  std::string_view format;
  for (size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    if (arguments[i] == "--format" && i + 1 < arguments.size()) format = arguments[i + 1];
    if (arguments[i].starts_with("--format=")) format = std::string_view(arguments[i]).substr(sizeof "--format");
  }
  return format == "json" ? Format::Json : Format::Text;
}

void add_option(CLI::App& app, const Option& option, Settings& settings) {
  const auto apply = [option, &settings](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) option.apply(settings, value);
    } catch (const InputError& error) {
      throw InputError(option.names + ": " + error.what());
    }
    return true;
  };
  CLI::Option* added = app.add_option(option.names, apply, option.help);
  added->group(std::string(name(option.group)))->take_all();
  if (option.value_name.empty()) {
    added->expected(0);
  } else {
    added->type_name(option.value_name);
  }
}

void add_command(CLI::App& app, const Command& command, Settings& settings) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary);
  parser.add_option("FILE", "CUDA, OpenCL C, C or C++ source, or LLVM IR")
      ->expected(1, -1)
      ->allow_extra_args()
      ->option_text("...")
      ->each([&settings](const std::string& file) { settings.request.files.push_back(file); });
  for (const Option& option : option_table()) {
    if (std::ranges::count(command.groups, option.group) != 0) add_option(parser, option, settings);
  }
}

ExitStatus parse_and_run(const std::vector<std::string>& arguments, const Console& console) {
  CLI::App app("A bounded model checker for GPU kernels under the scoped-RC11 memory model", "gpubmc");
  app.set_version_flag("--version", "gpubmc " GPUBMC_VERSION);
  app.footer("Exit status: 0 verified, 1 violation, 2 bad or unsupported input, 3 inconclusive, 4 internal error");
  app.require_subcommand(0, 1);
  Settings settings = default_settings();
  for (const Command& command : commands()) add_command(app, command, settings);
  // CLI11 would hand what follows `--` back to the top level once a command has one file.
  const auto separator = std::ranges::find(arguments, "--");
  try {
    app.parse(std::vector(std::reverse_iterator(separator), arguments.rend()));
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version, console.out, console.err);
    return ExitStatus::Verified;
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw InputError(error.what() + ("; see gpubmc " + command + "--help"));
  }
  std::vector<std::string>& files = settings.request.files;
  if (separator != arguments.end()) files.insert(files.end(), separator + 1, arguments.end());
  for (const Command& command : commands()) {
    if (!app.got_subcommand(command.name)) continue;
    if (files.empty()) throw InputError("no FILE was given; see gpubmc " + command.name + " --help");
    return command.run(settings, console);
  }
  throw InputError("no command was given; try gpubmc check FILE, or see gpubmc --help");
}

ExitStatus status_of(const Report& report) {
  switch (report.verdict) {
    case Verdict::Verified: return ExitStatus::Verified;
    case Verdict::Violation: return ExitStatus::Violation;
    case Verdict::Inconclusive: return ExitStatus::Inconclusive;
    case Verdict::Error: break;
  }
  return report.internal ? ExitStatus::InternalError : ExitStatus::BadInput;
}

}  // namespace

ExitStatus deliver(const Report& report, const Settings& settings, const Console& console) {
  if (settings.format == Format::Json) {
    console.out << render_json(report);
  } else if (report.verdict == Verdict::Error) {
    console.err << render_text(report, {console.colour_err, settings.show_stats});
  } else {
    console.out << render_text(report, {console.colour_out, settings.show_stats});
  }
  return status_of(report);
}

ExitStatus run(const std::vector<std::string>& arguments, const Console& console) {
  ExitStatus status{};
  try {
    status = parse_and_run(arguments, console);
  } catch (...) {
    status = deliver(report_failure(std::current_exception()), {.format = requested_format(arguments)}, console);
  }
  if (console.out.flush()) return status;
  console.err << "error: cannot write to standard output\n";
  return ExitStatus::BadInput;
}

}  // namespace gpubmc::cli

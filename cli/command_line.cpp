// Binds the commands and their options to CLI11, runs the chosen one, and sees that whatever happens ends in a report.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <ostream>

#include "cli/cli.hpp"
#include "cli/commands/commands.hpp"
#include "cli/manual.hpp"
#include "cli/options/option_values.hpp"
#include "core/support/spelling.hpp"
#include "core/support/strings.hpp"
#include "report/explain/build.hpp"

namespace gpubmc::cli {
namespace {

void add_option(CLI::App& app, const Option& option, Settings& settings) {
  const auto apply = [option, &settings](const CLI::results_t& values) {
    const std::string spelling(split(option.names, ',').back());
    for (const std::string& value : values) {
      try {
        option.apply(settings, value);
      } catch (const InputError& error) {
        throw InputError(option.names + ": " + error.what());
      }
      if (option.group < OptionGroup::Output) {
        settings.given.emplace_back(spelling).append(spelling.starts_with("--") ? "=" : "").append(value);
      }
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

void add_operands_and_options(CLI::App& parser, const Command& command, Settings& settings) {
  parser.add_option(command.operand, command.operand_help)
      ->expected(1, -1)
      ->allow_extra_args()
      ->option_text("...")
      ->each([&settings](const std::string& file) { settings.request.files.push_back(file); });
  for (const Option& option : options_of(command)) add_option(parser, option, settings);
}

std::string unknown_word(CLI::App& app, const std::vector<Command>& all) {
  const std::string word = app.remaining(true).at(0);
  const auto command = std::ranges::find_if(all, [&](const Command& c) { return app.got_subcommand(c.name); });
  std::vector<std::string> known;
  if (command == all.end()) {
    for (const Command& other : all) known.push_back(other.name);
    const std::string hint = did_you_mean(word, known);
    return "'" + word + "' is not a command" + (hint.empty() ? "; begin with one of " + joined(known, ", ") : hint);
  }
  if (std::error_code ignored; std::filesystem::exists(word, ignored))
    return "'" + word + "' is taken for an option; for the file, write ./" + word;
  for (const Option& option : options_of(*command)) known.emplace_back(split(option.names, ',').back());
  const std::string option(split(word, '=')[0]);
  const std::string hint = did_you_mean(option, known);
  return command->name + " has no option '" + option + "'" +
         (hint.empty() ? "; see gpubmc " + command->name + " --help" : hint);
}

ExitStatus parse_and_run(const std::vector<std::string>& arguments, const Console& console) {
  CLI::App app("A bounded model checker for GPU kernels under the scoped-RC11 memory model", "gpubmc");
  app.set_version_flag("--version", version);
  // For the build, which installs what they print.
  app.add_flag_callback("--man", [] { throw CLI::CallForVersion(man_page(), 0); })->group("");
  app.add_flag_callback("--completion", [] { throw CLI::CallForVersion(bash_completion(), 0); })->group("");
  app.footer("Exit status: 0 verified, 1 violation, 2 bad or unsupported input, 3 inconclusive, 4 internal error");
  app.require_subcommand(0, 1);
  Settings settings = default_settings();
  const std::vector<Command> all = commands();
  for (const Command& command : all) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    // The options of the other commands would only slow the start.
    if (std::ranges::count(arguments, command.name) != 0) add_operands_and_options(parser, command, settings);
  }
  // CLI11 would hand what follows `--` back to the top level once a command has one file.
  const auto separator = std::ranges::find(arguments, "--");
  try {
    app.parse(std::vector(std::reverse_iterator(separator), arguments.rend()));
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version, console.out, console.err);
    return ExitStatus::Verified;
  } catch (const CLI::ExtrasError&) {
    throw InputError(unknown_word(app, all));
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw InputError(error.what() + ("; see gpubmc " + command + "--help"));
  }
  settings.request.volatile_is_relaxed |= settings.options.rules().volatile_is_relaxed;
  std::vector<std::string>& files = settings.request.files;
  // It is for the program's `main`, unless the files are still to come.
  std::vector<std::string>& rest = files.empty() ? files : settings.request.program_arguments;
  if (separator != arguments.end()) rest.assign(separator + 1, arguments.end());
  for (const Command& command : all) {
    if (!app.got_subcommand(command.name)) continue;
    if (files.empty() && !(command.database_suffices && settings.request.compile_commands))
      throw InputError("no " + command.operand + " was given; see gpubmc " + command.name + " --help");
    return command.run(settings, console);
  }
  throw InputError("no command was given; try gpubmc check FILE, or see gpubmc --help");
}

}  // namespace

Settings parse_arguments(const Command& command, const std::vector<std::string>& arguments) {
  CLI::App parser;
  Settings settings = default_settings();
  add_operands_and_options(parser, command, settings);
  const auto separator = std::ranges::find(arguments, "--");
  try {
    parser.parse(std::vector(std::reverse_iterator(separator), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  if (separator != arguments.end()) settings.request.program_arguments.assign(separator + 1, arguments.end());
  return settings;
}

bool asks_for_scan(const std::vector<std::string>& arguments) { return !arguments.empty() && arguments[0] == "scan"; }

// A usage error stops the parser, perhaps before --format, and must still come in the format that was asked for.
Format requested_format(const std::vector<std::string>& arguments) {
  std::string_view format;
  for (size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    if (arguments[i] == "--format" && i + 1 < arguments.size()) format = arguments[i + 1];
    if (arguments[i].starts_with("--format=")) format = std::string_view(arguments[i]).substr(sizeof "--format");
  }
  if (format == name(Format::Sarif)) return Format::Sarif;
  return format == name(Format::Json) ? Format::Json : Format::Text;
}

ExitStatus run(const std::vector<std::string>& arguments, const Console& console) {
  ExitStatus status{};
  try {
    status = parse_and_run(arguments, console);
  } catch (...) {
    const report::Report failure = report::from_failure(std::current_exception());
    const Format format = requested_format(arguments);
    status = asks_for_scan(arguments) ? deliver_for_scan(failure, format, console)
                                      : deliver(failure, {.format = format}, console);
  }
  if (console.out.flush()) return status;
  console.err << "error: cannot write to standard output\n";
  return ExitStatus::BadInput;
}

}  // namespace gpubmc::cli

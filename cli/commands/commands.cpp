#include "cli/commands/commands.hpp"

#include <algorithm>
#include <ostream>

#include "cli/options/option_values.hpp"
#include "frontend/litmus/litmus.hpp"
#include "report/explain/build.hpp"
#include "report/render/json.hpp"
#include "report/render/render.hpp"

namespace gpubmc::cli {
namespace {

ExitStatus status_of(const report::Report& report) {
  switch (Verdict{report.verdict}) {
    case Verdict::Verified: return ExitStatus::Verified;
    case Verdict::Violation: return ExitStatus::Violation;
    case Verdict::Inconclusive: return ExitStatus::Inconclusive;
    case Verdict::Error: break;
  }
  return report.internal ? ExitStatus::InternalError : ExitStatus::BadInput;
}

}  // namespace

std::vector<Command> commands() {
  return {
      scan_command(),    check_command(),  repair_command(),  relax_command(),
      kernels_command(), litmus_command(), compare_command(), suite_command(),
  };
}

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options = command.own_options;
  for (Option& option : option_table()) {
    if (command.own_help.contains(option.names)) option.help = command.own_help.at(option.names);
    if (std::ranges::count(command.groups, option.group) != 0) options.push_back(std::move(option));
  }
  Choices<Format> formats;
  for (const Format format : command.formats) formats.emplace_back(name(format), format);
  options.push_back(choice(OptionGroup::Output, "--format", formats, "Default: text",
                           [](Settings& settings) -> auto& { return settings.format; }));
  std::ranges::stable_sort(options, {}, &Option::group);
  return options;
}

Code load_input(const frontend::Request& request, Context& context) {
  const auto test = std::ranges::find_if(request.files, litmus::is_litmus_file);
  if (test == request.files.end()) return frontend::load(request, context);
  if (request.files.size() > 1) throw InputError(*test + " is a litmus test, which is checked alone; give one file");
  if (request.kernel || request.grid || request.block || !request.arguments.empty() || !request.preconditions.empty() ||
      request.from) {
    throw InputError(*test + " is a litmus test, which names its own threads; --kernel, --grid, --block and --arg " +
                     "are for kernels");
  }
  return litmus::load(*test).code;
}

ExitStatus deliver(const report::Report& report, const Settings& settings, const Console& console) {
  if (settings.format == Format::Json) {
    console.out << report::render_json(report);
  } else if (settings.format == Format::Sarif) {
    console.out << report::render_sarif(report, version_number());
  } else if (report.verdict == Verdict::Error) {
    console.err << report::render_text(report, {console.colour_err, settings.show_stats});
  } else {
    console.out << report::render_text(report, {console.colour_out, settings.show_stats});
  }
  return status_of(report);
}

ExitStatus deliver_for_scan(const report::Report& failure, Format format, const Console& console) {
  if (format != Format::Json) return deliver(failure, {.format = format}, console);
  report::Json json = report::json_of(failure);
  json["kernels"] = report::Json::array();
  console.out << report::text_of(json);
  return status_of(failure);
}

Watchdog::Delivery last_delivery(const Settings& settings, const Console& console, Watchdog::Delivery own) {
  return [&settings, &console, own = std::move(own)](const report::Report& report) {
    try {
      return own ? own(report) : deliver(report, settings, console);
    } catch (...) {
      return deliver(report::from_failure(std::current_exception()), settings, console);
    }
  };
}

}  // namespace gpubmc::cli

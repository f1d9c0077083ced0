// gpubmc kernels: list what --kernel and --arg can name.
#include <fmt/format.h>

#include <ostream>

#include "cli/commands/commands.hpp"
#include "cli/process/watchdog.hpp"
#include "report/render/excerpt.hpp"
#include "report/render/json.hpp"

namespace gpubmc::cli {
namespace {

using frontend::KernelSummary;

std::string as_text(const KernelSummary& kernel) {
  const std::string place = fmt::format("{}:{}: ", report::printable(kernel.file), kernel.line);
  if (kernel.declaration) {
    return fmt::format("{}{}<...>\n    {}\n", place, kernel.name, report::printable(*kernel.declaration));
  }
  std::string text = place + report::printable(kernel.name) + "\n";
  for (const KernelSummary::Parameter& parameter : kernel.parameters) {
    text += fmt::format("    {} {}", parameter.type, parameter.name);
    text += parameter.fields.empty() ? "\n" : fmt::format(" ({})\n", fmt::join(parameter.fields, ", "));
  }
  return text;
}

std::string as_json(const std::vector<KernelSummary>& kernels) {
  report::Json report{{"schema", 1}, {"kernels", report::Json::array()}, {"templates", report::Json::array()}};
  for (const KernelSummary& kernel : kernels) {
    report::Json entry{{"name", kernel.name}, {"file", kernel.file}, {"line", kernel.line}};
    if (kernel.declaration) {
      entry["declaration"] = *kernel.declaration;
    } else {
      entry["parameters"] = report::Json::array();
    }
    for (const KernelSummary::Parameter& parameter : kernel.parameters) {
      entry["parameters"].push_back({{"name", parameter.name}, {"type", parameter.type}, {"fields", parameter.fields}});
    }
    report[kernel.declaration ? "templates" : "kernels"].push_back(std::move(entry));
  }
  return report::text_of(report);
}

std::vector<KernelSummary> list_within_limits(const Settings& settings, const Console& console) {
  const Watchdog watchdog(settings, console, last_delivery(settings, console));
  Context context{settings.options, watchdog.budget(), {}};
  return frontend::list_kernels(settings.request, context);
}

ExitStatus list(const Settings& settings, const Console& console) {
  const std::vector<KernelSummary> kernels = list_within_limits(settings, console);
  if (settings.format == Format::Json) {
    console.out << as_json(kernels);
  } else {
    for (const KernelSummary& kernel : kernels) console.out << as_text(kernel);
    if (kernels.empty()) console.err << "no kernels\n";
  }
  return ExitStatus::Verified;
}

}  // namespace

Command kernels_command() {
  using enum OptionGroup;
  return {.name = "kernels",
          .summary = "List the kernels and their parameters",
          .groups = {Compilation, Limits},
          .run = list,
          .operand_help = "CUDA, HIP or OpenCL C source, or LLVM IR"};
}

}  // namespace gpubmc::cli

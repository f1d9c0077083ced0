// The one table of options that all commands share, and the settings that it fills in.
#pragma once

#include <functional>

#include "frontend/frontend.hpp"
#include "solver/solver.hpp"

namespace gpubmc::cli {

enum class Format : uint8_t { Text, Json, Sarif, Csv, Junit };

constexpr std::string_view name(Format format) {
  return std::array{"text", "json", "sarif", "csv", "junit"}[static_cast<size_t>(format)];
}

struct Settings {
  frontend::Request request;
  Options options;
  solver::Engine engine = solver::Engine::Auto;
  double timeout_seconds = 300;
  std::optional<uint64_t> memory_megabytes;
  Format format = Format::Text;
  bool show_stats = false;
  // The options of the table as they were given, less those of Output, for a command that runs other commands.
  std::vector<std::string> given;
};

// With the limits that suit this machine.
Settings default_settings();

// A command takes the options of the groups that it names. Own is for those that it brings itself.
enum class OptionGroup : uint8_t { Launch, Compilation, Semantics, Findings, Search, Limits, Output, Own };

constexpr std::string_view name(OptionGroup group) {
  return std::array{
      "Launch", "Compilation", "Semantics", "Findings", "Search", "Limits", "Output", "Options"}[static_cast<size_t>(
      group)];
}

struct Option {
  OptionGroup group{};
  std::string names;
  // Empty for a flag. A flag never takes the next word; `apply` gets what follows its `=`, or else kBareFlag.
  std::string value_name;
  std::string help;
  // Called for each occurrence, in order. Throws InputError for a bad value.
  std::function<void(Settings&, const std::string&)> apply;
};

inline constexpr std::string_view kBareFlag = "true";

std::vector<Option> option_table();
// The row of --no-reduce.
Option reductions_option();

}  // namespace gpubmc::cli

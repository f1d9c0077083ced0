// Each input file with what is needed to compile it, from its name, its text, the command line and a project's
// database.
#pragma once

#include "frontend/frontend.hpp"

namespace gpubmc::frontend {

enum class Language : uint8_t { Cuda, Hip, OpenCl, C, Cpp, Assembly, Bitcode };

struct Architecture {
  unsigned capability = 70;  // sm_70
  std::string amd_name;      // "gfx90a"
};

// Takes sm_NN, compute_NN or gfxNNN.
std::optional<Architecture> parse_architecture(std::string_view name);

struct Unit {
  std::string file;
  std::string text;
  Language language = Language::Cuda;
  std::vector<std::string> flags;            // clang's, for macros and headers
  std::map<std::string, std::string> texts;  // as in the request
  std::optional<std::string> standard;
  std::optional<Architecture> architecture;
  bool default_stream_per_thread = false;
  uint32_t warp_size = 32;

  bool has_two_sides() const { return language == Language::Cuda || language == Language::Hip; }
};

// These throw InputError.
std::string read_file(const std::string& file, uint64_t max_mebibytes = 64);
// With each lone CR as an LF, since clang ends a line at either.
std::string read_source(const std::string& file);
std::vector<Unit> units_of(const Request& request);
// Fills in what compile_commands.json, or the folder that holds it, says of each unit.
void apply_compile_commands(const std::string& database, std::vector<Unit>& units);

// Clang would take a leading dash for an option and a leading @ for a file of options.
std::string as_operand(const std::string& path);

}  // namespace gpubmc::frontend

// Each input file with what is needed to compile it, from its name, the command line and a project's database.
#pragma once

#include "frontend/frontend.hpp"
#include "frontend/toolkit.hpp"

namespace gpubmc::frontend {

enum class Language : uint8_t { Cuda, Hip, OpenCl, C, Cpp, Assembly, Bitcode, Ptx };

// Which half of a CUDA or HIP program to compile. Files of other programs are compiled whole, as Device.
enum class Side : uint8_t { Device, Host };

// How much of libcu++ is gpubmc's model. Each is tried when the one before it does not serve.
enum class Libcu : uint8_t {
  Model,
  Mixed,  // only atomics, barriers, pipelines, latches and semaphores are
  Real
};

struct Architecture {
  unsigned capability = 70;  // sm_70
  std::string amd_name;      // "gfx90a"
  char suffix = 0;           // of sm_90a or sm_100f

  std::string name() const;
  auto operator<=>(const Architecture&) const = default;
};

// Takes sm_NN, compute_NN or gfxNNN.
std::optional<Architecture> parse_architecture(std::string_view name);

// The compiler that the user builds with, whose macros the file is shown.
struct Compiler {
  bool is_nvcc = false;
  bool is_gcc = false;  // itself, or as nvcc's preprocessor; otherwise clang
};

// What a database's command says beyond the fields of Unit.
struct Command {
  Compiler compiler;
  std::string nvcc;             // its path, if that is absolute
  bool names_language = false;  // as CUDA or HIP
  std::optional<bool> optimises;
  std::optional<unsigned> cuda_version;     // of the toolkit that the compiler's path names
  std::vector<Architecture> architectures;  // all that it builds for
  std::vector<std::string> device_flags;
  std::vector<std::string> host_flags;
  std::vector<std::string> unknown_options;  // which may change the program
  std::vector<std::string> assumptions;
};

struct Unit {
  std::string file;
  std::string text;
  Language language = Language::Cuda;
  std::vector<std::string> flags;            // clang's, for macros, headers and the meaning of types
  std::map<std::string, std::string> texts;  // as in the request
  std::optional<std::string> standard;
  std::optional<Architecture> architecture;
  std::optional<Command> command;
  std::optional<Toolkit> toolkit;
  Libcu libcu = Libcu::Model;  // all units of a program agree
  bool renounces_libraries = false;
  std::optional<uint32_t> chosen_warp_size;
  uint32_t warp_size = 32;
  bool accompanies_cuda = false;
  // If nvcc has made `text`: what it makes with -G, which has the source's types. Empty if that failed.
  std::optional<std::string> debug_ptx;
  // These are known once the file is compiled.
  bool includes_runtime = false;
  bool default_stream_per_thread = false;

  bool has_two_sides() const { return language == Language::Cuda || language == Language::Hip; }
  // A .cpp file may turn out to be CUDA or HIP, and a .cu file HIP.
  bool may_change_language() const;
  // Also sets what depends on the language.
  void set_language(Language next);
  // To be compiled as on a machine that has no toolkit.
  void renounce_libraries();
  // Those that the flags name, then the toolkit's.
  std::vector<std::string> header_folders() const;
  // The first of them that has the real libcu++, for a unit that may use it.
  std::optional<std::string> libcu_folder() const;
  // That one is a project's and not a toolkit's, so it is meant to be used.
  bool has_own_libcu() const;
  // The number that the last -D gives this macro.
  std::optional<unsigned> defined_number(std::string_view macro) const;
};

// These throw InputError.
std::string read_file(const std::string& file, uint64_t max_mebibytes = 64);
// With each lone CR as an LF, since clang ends a line at either.
std::string read_source(const std::string& file);
std::vector<Unit> units_of(const Request& request);
// Fills in what compile_commands.json, or the folder that holds it, says of each unit.
void apply_compile_commands(const std::string& database, const Request& request, std::vector<Unit>& units);

struct BuiltFile {
  std::string file;
  bool is_for_gpu = false;  // by its command, whatever its extension
};

// Those that it has commands for.
std::vector<BuiltFile> files_of_database(const std::string& database);

// Clang would take a leading dash for an option and a leading @ for a file of options.
std::string as_operand(const std::string& path);

}  // namespace gpubmc::frontend

// Any input to Code.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::frontend {

enum class Warps : uint8_t { Independent, Converged, LockStep };

struct Request {
  std::vector<std::string> files;
  std::optional<std::string> kernel;
  std::optional<Dim3> grid;
  std::optional<Dim3> least_grid;  // if the grid is any from this size up to that
  std::optional<Dim3> block;
  std::vector<std::string> arguments;      // NAME=VALUE
  std::vector<std::string> preconditions;  // the expressions of --assume
  std::optional<std::string> from;         // the host function that runs in place of `main`
  std::optional<Dim3> cluster;
  uint32_t shared_bytes = 0;
  bool any_shared_bytes = false;  // dynamic shared memory has no known extent; `shared_bytes` is then 0
  std::optional<uint32_t> warp_size;
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<std::string> include_paths;
  std::optional<std::string> cuda_path;  // for find_toolkit
  std::optional<std::string> standard;
  bool volatile_is_relaxed = false;
  bool strict_async = false;
  bool allow_equal_writes = false;
  Warps warps = Warps::Independent;
  bool skips_cache = false;
  std::vector<std::string> opaque_functions;
  std::vector<std::string> unknown_variables;
  bool via_nvcc = false;
  std::optional<std::string> architecture;      // sm_80, gfx90a
  std::optional<std::string> compile_commands;  // the file, or its folder
  std::vector<std::string> program_arguments;   // for `main`
  std::optional<std::string> standard_input;    // a file
  std::map<std::string, std::string> texts;     // by canonical path, to compile in place of those files
};

// The result is finished. Throws InputError, with clang's message for a compile error, or LimitReached.
Code load(const Request& given, Context& context);

struct KernelSummary {
  struct Parameter {
    std::string name;
    std::string type;
    std::vector<std::string> fields;  // of a struct or vector, as --arg names them
  };
  std::string name;  // as --kernel takes it
  std::string file;
  uint32_t line = 0;
  std::vector<Parameter> parameters;
  std::optional<std::string> declaration;  // of a template, in place of the parameters
};

// The kernels that the files define or instantiate, then the templates that they hold. Throws as load() does.
std::vector<KernelSummary> list_kernels(const Request& request, Context& context);

}  // namespace gpubmc::frontend

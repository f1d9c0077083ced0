#include "cli/options/options.hpp"

#include <fmt/format.h>

#include <utility>

#include "cli/options/host_limits.hpp"
#include "cli/options/option_values.hpp"
#include "core/execution/objects.hpp"
#include "core/support/strings.hpp"

namespace gpubmc::cli {
namespace {

using Text = const std::string&;

Dim3 dimensions(Text text) {
  const auto parts = split(text, ',');
  if (parts.size() > 3) expected("at most three sizes", text);
  Dim3 result;
  uint64_t volume = 1;
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    volume *= result.extent[axis] = integer(parts[axis], 1, kMaxThreads);
    if (volume > kMaxThreads) expected(fmt::format("sizes whose product is at most {}", kMaxThreads), text);
  }
  return result;
}

// The frontend knows how large a grid each GPU takes.
void set_grid(frontend::Request& request, Text text) {
  const auto parts = split(text, ',');
  if (parts.size() > 3) expected("at most three sizes", text);
  Dim3 least;
  Dim3 most;
  uint64_t volume = 1;
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    const size_t dots = parts[axis].find("..");
    least.extent[axis] = integer(parts[axis].substr(0, dots), 1, UINT32_MAX);
    most.extent[axis] = dots == std::string_view::npos
                            ? least.extent[axis]
                            : integer(parts[axis].substr(dots + 2), least.extent[axis], UINT32_MAX);
    if (most.extent[axis] > INT64_MAX / volume) expected("sizes whose product is below 2^63", text);
    volume *= most.extent[axis];
  }
  request.grid = most;
  request.least_grid = least == most ? std::nullopt : std::optional(least);
}

uint32_t warp_size(Text text) {
  const uint32_t lanes = integer(text, 1, 64);
  if ((lanes & (lanes - 1)) != 0) expected("a power of two", text);
  return lanes;
}

Option kinds_option() {
  const Choices<FindingKind> kinds = finding_kinds();
  return {OptionGroup::Findings, "--check", "KIND,...", "Look only for these of: " + joined(words_of(kinds), ", "),
          [kinds, first = true](Settings& s, Text text) mutable {
            if (std::exchange(first, false)) s.options.kinds = {};
            for (const std::string_view word : split(text, ',')) s.options.kinds.add(choose(kinds, word));
          }};
}

}  // namespace

Option reductions_option() {
  Choices<Reduction> reductions;
  std::string help = "Switch off all reductions or, as --no-reduce=NAME,..., some:";
  for (const ReductionInfo& info : kReductions) {
    reductions.emplace_back(info.name, info.reduction);
    help += fmt::format("\n  {}: {}", info.name, info.summary);
  }
  return {OptionGroup::Search, "--no-reduce", "", help, [reductions](Settings& s, Text text) {
            if (text == kBareFlag) {
              s.options.disabled.set();
              return;
            }
            for (const std::string_view word : split(text, ',')) s.options.disable(choose(reductions, word));
          }};
}

Settings default_settings() {
  Settings settings;
  settings.options.jobs = usable_cores();
  settings.options.validates = false;
  if (const auto free = free_megabytes()) settings.memory_megabytes = *free * 4 / 5;
  return settings;
}

std::vector<Option> option_table() {
  using enum OptionGroup;
  using solver::Engine;
  return {
      {Launch, "--kernel", "NAME", "The kernel to launch, as the source spells it; optional if there is one",
       [](Settings& s, Text text) { s.request.kernel = text; }},
      {Launch, "--grid", "X[,Y[,Z]]", "Blocks in the grid; each may be a range, such as 1..4096",
       [](Settings& s, Text text) { set_grid(s.request, text); }},
      {Launch, "--block", "X[,Y[,Z]]", "Threads in each block",
       [](Settings& s, Text text) { s.request.block = dimensions(text); }},
      {Launch, "--cluster", "X[,Y[,Z]]", "Blocks in each cluster. Default: the kernel's __cluster_dims__, or 1",
       [](Settings& s, Text text) { s.request.cluster = dimensions(text); }},
      {Launch, "--arg", "NAME=VALUE",
       "A scalar: 16, 0..15 or any. A buffer: 3,0,2,1, zeros:N, any:N, 7:N, 0..15:N, distinct:N, iota:N, "
       "zeros, any, 0..15:any, null or @OTHER[+N]. Default: any",
       [](Settings& s, Text text) { s.request.arguments.push_back(text); }},
      {Launch, "--assume", "EXPRESSION", "A precondition in C over the parameters, gridDim, blockDim and warpSize",
       [](Settings& s, Text text) { s.request.preconditions.push_back(text); }},
      {Launch, "--shared-bytes", "N|any", "Dynamic shared memory of each block; with `any` its bounds are not checked",
       [](Settings& s, Text text) {
         s.request.any_shared_bytes = text == "any";
         s.request.shared_bytes = text == "any" ? 0 : integer(text, 0);
       }},
      {Launch, "--warp-size", "N", "Lanes in a warp",
       [](Settings& s, Text text) { s.request.warp_size = warp_size(text); }},
      {Launch, "--from", "FUNCTION",
       "Run this host function in place of `main`; --arg and --assume give its parameters",
       [](Settings& s, Text text) {
         if (text.empty()) expected("the name of a function", text);
         s.request.from = text;
       }},
      {Launch, "--stdin", "FILE", "What `main` reads from standard input",
       [](Settings& s, Text text) { s.request.standard_input = text; }},

      {Compilation, "-D", "NAME[=VALUE]", "Define a macro",
       [](Settings& s, Text text) { s.request.defines.push_back(text); }},
      {Compilation, "-I", "FOLDER", "Search this folder for headers",
       [](Settings& s, Text text) { s.request.include_paths.push_back(text); }},
      {Compilation, "--cuda-path", "FOLDER",
       "The CUDA toolkit or the CCCL whose libraries are used, or `none`. Default: the one that is installed",
       [](Settings& s, Text text) { s.request.cuda_path = text; }},
      {Compilation, "--std", "STANDARD", "The language standard, such as c++20 or CL1.2",
       [](Settings& s, Text text) { s.request.standard = text; }},
      {Compilation, "--arch", "NAME",
       "The GPU that the code is told it runs on, such as sm_80 or gfx90a. Default: sm_70",
       [](Settings& s, Text text) { s.request.architecture = text; }},
      choice<bool>(Compilation, "--via", {{"clang", false}, {"nvcc", true}},
                   "The compiler that makes the device code: clang (default), or your nvcc, whose PTX is checked",
                   [](Settings& s) -> auto& { return s.request.via_nvcc; }),
      {Compilation, "-p", "PATH", "Take each file's options from this compile_commands.json, or the one in this folder",
       [](Settings& s, Text text) { s.request.compile_commands = text; }},
      flag(Compilation, "--no-cache", "Neither read nor write the cache of compilations",
           [](Settings& s) -> auto& { return s.request.skips_cache; }),

      choice<Model>(Semantics, "--model",
                    {{name(Model::ScopedRc11), Model::ScopedRc11},
                     {name(Model::Rc11), Model::Rc11},
                     {name(Model::Sc), Model::Sc},
                     {name(Model::Ptx), Model::Ptx}},
                    "Scoped RC11 (default), RC11 with every scope widened, interleavings only, or PTX's own model",
                    [](Settings& s) -> auto& { return s.options.model; }),
      {Semantics, "--resident", "N", "At most N blocks of a launch run at once. Default: all",
       [](Settings& s, Text text) { s.options.resident = integer(text, 1); }},
      choice<bool>(Semantics, "--volatile", {{"plain", false}, {"relaxed", true}},
                   "Volatile accesses are plain (default), or relaxed atomics at system scope",
                   [](Settings& s) -> auto& { return s.request.volatile_is_relaxed; }),
      flag(Semantics, "--allow-early-exit", "A block's barrier completes without threads that have exited",
           [](Settings& s) -> auto& { return s.options.allow_early_exit; }),
      flag(Semantics, "--allow-equal-writes", "Two stores of one value to one place are no race",
           [](Settings& s) -> auto& { return s.request.allow_equal_writes; }),
      choice<frontend::Warps>(Semantics, "--warps",
                              {{"independent", frontend::Warps::Independent},
                               {"converged", frontend::Warps::Converged},
                               {"lock-step", frontend::Warps::LockStep}},
                              "Lanes are independent (default), all active wherever they can be, or in lock-step too",
                              [](Settings& s) -> auto& { return s.request.warps; }),
      {Semantics, "--opaque", "NAME", "This undefined function returns any value and touches no memory",
       [](Settings& s, Text text) {
         if (text.empty()) expected("the name of a function", text);
         s.request.opaque_functions.push_back(text);
       }},
      {Semantics, "--unknown", "NAME", "This variable starts with any values, whatever its initialiser says",
       [](Settings& s, Text text) {
         if (text.empty()) expected("the name of a variable", text);
         s.request.unknown_variables.push_back(text);
       }},
      flag(Semantics, "--strict-async", "Hold asynchronous operations to the letter of PTX",
           [](Settings& s) -> auto& { return s.request.strict_async; }),

      kinds_option(),
      flag(Findings, "--all", "Go on after the first finding",
           [](Settings& s) -> auto& { return s.options.all_findings; }),

      choice<Engine>(Search, "--engine",
                     {{"auto", Engine::Auto},
                      {"smt", Engine::Smt},
                      {"dpor", Engine::Dpor},
                      {"both", Engine::Both},
                      {"summary", Engine::Summary}},
                     "auto (default) takes the first conclusive answer; both requires that smt and dpor agree",
                     [](Settings& s) -> auto& { return s.engine; }),
      choice<Encoding>(Search, "--encoding", {{"lazy", Encoding::Lazy}, {"eager", Encoding::Eager}},
                       "Give the SMT solver axioms as they are needed (default), or all at once",
                       [](Settings& s) -> auto& { return s.options.encoding; }),
      reductions_option(),
      flag(Search, "--validate", "Check gpubmc's own invariants after each reduction and in each model; slower",
           [](Settings& s) -> auto& { return s.options.validates; }),

      {Limits, "--unroll", "N", "Bound on the iterations of loops that depend on unknowns. Default: deepen",
       [](Settings& s, Text text) { s.options.unroll = integer(text, 0); }},
      {Limits, "--timeout", "SECONDS", "Default: 300",
       [](Settings& s, Text text) { s.timeout_seconds = seconds(text); }},
      {Limits, "--memory-limit", "MB", "Default: four fifths of the free memory",
       [](Settings& s, Text text) { s.memory_megabytes = integer(text, 1); }},
      {Limits, "-j,--jobs", "N", "Threads to use. Default: every core",
       [](Settings& s, Text text) { s.options.jobs = integer(text, 1, 4096); }},

      flag(Output, "--stats", "Add counters, the time of each phase and what each reduction did to a text report",
           [](Settings& s) -> auto& { return s.show_stats; }),
  };
}

}  // namespace gpubmc::cli

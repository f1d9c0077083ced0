// The differential test of values. Random functions are compiled and run natively, and each engine must then prove that
// they return what they did there. Function number N is the same in every run, so `--seed N --count 1` repeats a
// failure.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <span>

#include "frontend/frontend.hpp"
#include "frontend/process.hpp"
#include "solver/solver.hpp"
#include "tests/folder.hpp"
#include "tests/values/generate.hpp"

namespace gpubmc::values {
namespace {

using solver::Engine;

constexpr uint64_t kBatch = 25;

enum class Operands : uint8_t {
  Literal,  // folded by LLVM and by the lowering
  Loaded,   // computed by the interpreter, and by the terms on constants
  Pinned,   // unknowns that an assumption fixes: rewritten as terms, given ranges, and translated for Z3
};

struct Trial {
  Operands operands;
  std::string_view description;
  bool is_cuda;  // the device has its own rules for operands that are out of range, and these must not show
  std::vector<Engine> engines;
};

struct Case {
  Function function;
  uint64_t result = 0;
  uint64_t result_of_table = 0;
};

// With loaded operands a call is cheap, so there is one for each row of the function's table.
std::string call(const Function& function, Operands operands) {
  std::vector<std::string> arguments;
  for (const Argument& argument : function.arguments) {
    if (operands == Operands::Pinned) {
      arguments.push_back(
          fmt::format("pinned<{}>({:#x}, {:#x}, {:#x})", argument.type, argument.bits, argument.base, argument.mask));
    } else if (operands == Operands::Loaded) {
      arguments.push_back(fmt::format("from_bits<{}>(table[at + {}])", argument.type, arguments.size()));
    } else {
      arguments.push_back(fmt::format("from_bits<{}>({:#x})", argument.type, argument.bits));
    }
  }
  std::string one = fmt::format("{}({})", function.name, fmt::join(arguments, ", "));
  if (operands != Operands::Loaded) return one;
  return fmt::format(
      "({{ static const u64 table[] = {{{:#x}}}; u64 all = 0; for (int at = 0; at < {}; at += {}) note(all, {}); all; "
      "}})",
      fmt::join(function.table, ", "), function.table.size(), arguments.size(), one);
}

std::string definitions(std::span<const Case> cases, std::string_view qualifiers) {
  std::string text = fmt::format("#define FUNCTION {}\n{}", qualifiers, kPrelude);
  for (const Case& one : cases) text += one.function.definition;
  return text;
}

std::string run(std::vector<std::string> command) {
  const std::string program = command.front();
  const frontend::ProcessResult result = frontend::run_process(std::move(command), Budget());
  if (!result.succeeded)
    throw std::runtime_error(fmt::format("{} failed (signal {}):\n{}", program, result.signal, result.errors));
  return result.output;
}

// The sanitizer's traps show that the functions are well defined.
void run_natively(std::span<Case> cases) {
  std::string text = "#include <stdio.h>\n" + definitions(cases, "static inline") + "int main() {\n";
  for (const Case& one : cases) {
    text += fmt::format("  printf(\"%llu %llu\\n\", {}, {});\n", call(one.function, Operands::Literal),
                        call(one.function, Operands::Loaded));
  }
  const test::Folder folder;
  run({GPUBMC_NATIVE_COMPILER, "-w", "-ffp-contract=off", "-fsanitize=undefined", "-fsanitize-trap=undefined",
       folder.write("native.cpp", text + "}\n"), "-lm", "-o", folder / "native"});
  std::istringstream results(run({folder / "native"}));
  for (Case& one : cases) {
    if (!(results >> one.result >> one.result_of_table))
      throw std::runtime_error("the native program printed too few results");
  }
}

std::string program(std::span<const Case> cases, const Trial& trial) {
  std::string text = "#include <assert.h>\n" + definitions(cases, trial.is_cuda ? "__device__ inline" : "inline");
  text += fmt::format(R"(
template <class T> FUNCTION T pinned(u64 wanted, u64 base, u64 mask) {{
  const u64 word = base + (__VERIFIER_nondet_ulonglong() & mask);
  __VERIFIER_assume(word == wanted);
  return from_bits<T>(word);
}}
{} {{
)",
                      trial.is_cuda ? "__global__ void kernel()" : "int main()");
  // With one assertion after all assumptions, each model corrects the floating-point results of every function.
  text += "  bool agree = true;\n";
  for (const Case& one : cases) {
    text += fmt::format("  agree &= {} == {:#x};\n", call(one.function, trial.operands),
                        trial.operands == Operands::Loaded ? one.result_of_table : one.result);
  }
  return text + "  assert(agree);\n}\n";
}

// What went wrong, if anything did.
std::optional<std::string> attempt(std::span<const Case> cases, const Trial& trial) {
  const test::Folder folder;
  frontend::Request request{.files = {folder.write(trial.is_cuda ? "values.cu" : "values.cpp", program(cases, trial))}};
  if (trial.is_cuda) request.block = Dim3{1, 1, 1};
  try {
    const Budget budget;
    Context context{{}, budget, {}};
    const Code code = frontend::load(request, context);
    for (const Engine engine : trial.engines) {
      const Result result = solver::check(code, context, engine);
      if (result.verdict != Verdict::Verified || !result.notes.empty()) {
        return fmt::format("{} says {} {}{}", name(engine), name(result.verdict), result.reason,
                           fmt::join(result.notes, "; "));
      }
    }
  } catch (const std::exception& error) {
    return error.what();
  }
  return std::nullopt;
}

// Prints the fewest cases that fail together, which is nearly always one.
bool passes(std::span<const Case> cases, const Trial& trial) {
  const std::optional<std::string> problem = attempt(cases, trial);
  if (!problem) return true;
  const size_t half = cases.size() / 2;
  if (half > 0 && (!passes(cases.first(half), trial) || !passes(cases.subspan(half), trial))) return false;
  fmt::print("FAILED --seed {} --count {}, with {}: {}\n{}\n", cases.front().function.seed, cases.size(),
             trial.description, *problem, program(cases, trial));
  return false;
}

bool passes(uint64_t seed, uint64_t count) {
  const std::array trials{
      Trial{Operands::Literal, "literal operands on the device", true, {Engine::Dpor}},
      Trial{Operands::Loaded, "loaded operands on the device", true, {Engine::Dpor, Engine::Smt}},
      Trial{Operands::Loaded, "loaded operands on the host", false, {Engine::Dpor, Engine::Smt}},
      Trial{Operands::Pinned, "pinned operands on the device", true, {Engine::Smt}},
  };
  std::vector<Case> cases;
  cases.reserve(count);
  for (uint64_t at = 0; at < count; ++at) cases.push_back({generate(seed + at)});
  run_natively(cases);
  return std::ranges::all_of(trials, [&](const Trial& trial) { return passes(cases, trial); });
}

int run(int argc, char** argv) {
  uint64_t seed = 1;
  uint64_t count = kBatch;
  CLI::App app("Compares the values that the engines compute with those of native code, on generated functions.");
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", seed, "The number of the first function");
  app.add_option("--count", count, "How many functions")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  for (uint64_t done = 0; done < count; done += kBatch) {
    if (!passes(seed + done, std::min(kBatch, count - done))) return 1;
  }
  fmt::print("{} functions from seed {} agree\n", count, seed);
  return 0;
}

}  // namespace
}  // namespace gpubmc::values

int main(int argc, char** argv) {
  try {
    return gpubmc::values::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpubmc_values: %s\n", error.what());
    return 2;
  }
}

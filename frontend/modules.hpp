// Makes one LLVM module of the input files and the parts of the runtime that they use.
#pragma once

#include <llvm/IR/Module.h>

#include "frontend/changes.hpp"
#include "frontend/units.hpp"

namespace gpubmc::frontend {

// Launches is Kernels, with the host's side of the first file kept apart.
enum class Want : uint8_t { Kernels, Program, Launches };

struct Program {
  std::vector<Unit> units;
  std::unique_ptr<llvm::Module> module;
  bool has_host_side = false;  // of CUDA or HIP, with its `main`
  // For Want::Launches: the host's side with its stubs tagged, or why that does not compile.
  std::unique_ptr<llvm::Module> launchers;
  std::string host_failure;
  // As in Compiled.
  std::string diagnostics;
  std::vector<std::string> omissions;
  std::map<std::string, std::string, std::less<>> causes;
  std::vector<Changes> changes;
  std::vector<std::string> libraries;     // which of NVIDIA's were used, for the report
  std::vector<std::string> descriptions;  // of how each unit was compiled; empty for IR
};

Program read_program(const Request& request, Want want, Context& context, llvm::LLVMContext& llvm_context);

// The second half of load().
Code lower_program(Program& program, const Request& given, Context& context);

// Gives IR without debug info the locations of its own text, or the first line of `file` if `text` is empty.
void locate_in_text(llvm::Module& module, const std::string& file, llvm::StringRef text);

}  // namespace gpubmc::frontend

#include "frontend/frontend.hpp"

#include "frontend/entry.hpp"
#include "frontend/modules.hpp"

namespace gpubmc::frontend {
namespace {

FunctionId start_harness(ProgramLowering& program) {
  const Request& request = program.request;
  const std::string& file = request.files.front();
  if (request.kernel || request.grid || request.block || !request.arguments.empty()) {
    throw InputError(file +
                     " is host code, which runs from `main`; --kernel, --grid, --block and --arg are for kernels");
  }
  llvm::Function* main = program.module.getFunction("main");
  if (main == nullptr || main->isDeclaration()) throw InputError(file + " defines no `main`");
  return run_main(program, *main);
}

FunctionId start_kernel(ProgramLowering& program, Clang& clang) {
  const Request& request = program.request;
  if (!request.grid && !request.block) {
    if (const std::optional<std::string> file = file_with_host_main(request, clang, program.module.getContext())) {
      throw InputError(*file +
                       ": running the `main` of a CUDA program is not supported; pass --grid and --block to launch a "
                       "kernel directly");
    }
  }
  return launch_kernel(program, choose_kernel(kernels_of(program.module), request));
}

}  // namespace

Code load(const Request& request, Context& context) {
  llvm::LLVMContext llvm_context;
  Clang clang(request, context.budget);
  std::unique_ptr<llvm::Module> module;
  {
    const PhaseTimer timer(context.stats, "compile");
    module = read_program(request, clang, llvm_context);
  }
  const PhaseTimer timer(context.stats, "lower");
  ProgramLowering program(*module, request, context.budget);
  Code code = program.finish(program.is_harness ? start_harness(program) : start_kernel(program, clang));
  context.stats.counts["instructions"] = code.instruction_count;
  return code;
}

}  // namespace gpubmc::frontend

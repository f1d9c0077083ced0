// Any text is refused as input, or becomes valid IR.
#include "frontend/ptx_file/ptx_file.hpp"

#include <llvm/IR/Verifier.h>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  llvm::LLVMContext context;
  gpubmc::frontend::Unit unit{.file = "fuzz.ptx",
                              .text = ".version 8.0 .target sm_90 .address_size 64\n" + std::string(data, size)};
  try {
    const auto module = translate_ptx_file(unit, {}, gpubmc::Budget(), context);
    if (llvm::verifyModule(*module, &llvm::errs())) std::abort();
  } catch (const gpubmc::InputError&) {
    return 0;
  }
  return 0;
}

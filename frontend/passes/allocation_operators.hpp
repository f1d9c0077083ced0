// The global `new` and `delete` that a program may replace, which the forms for placement are not among.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace gpubmc::frontend {

inline bool is_allocation_operator(llvm::StringRef symbol) {
  symbol = symbol.split('.').first;
  symbol.consume_back("RKSt9nothrow_t");
  symbol.consume_back("St11align_val_t");
  return llvm::is_contained({"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"}, symbol);
}

}  // namespace gpubmc::frontend

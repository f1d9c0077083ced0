// The global `new` and `delete` that a program may replace, which the forms for placement are not among.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace gpubmc::frontend {

inline bool is_allocation_operator(llvm::StringRef symbol) {
  // Linking numbers a name that both sides have, and for NVPTX it puts no dot before the number.
  symbol = symbol.split('.').first.rtrim("0123456789");
  symbol.consume_back("RKSt9nothrow_t");
  symbol.consume_back("St11align_val_t");
  return llvm::is_contained({"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"}, symbol);
}

}  // namespace gpubmc::frontend

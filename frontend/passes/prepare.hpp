// Runs the passes, callees first, on just the functions that are asked for.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include "core/execution/context.hpp"

namespace gpubmc::frontend {

class Preparer {
 public:
  Preparer(const Budget& budget, const bool& lanes_run_together)
      : budget_(budget), lanes_run_together_(lanes_run_together) {}

  // Makes a defined function ready for the lowering.
  void prepare(llvm::Function& function);
  // Whether a prepared function is it, or calls it.
  bool has_seen(const llvm::Function& function) const { return summaries_.contains(&function); }

 private:
  struct Summary {
    bool done = false;
    bool recursive = false;
    bool may_wait = false;           // at an aligned barrier
    bool stays_out_of_line = false;  // the runtime asks for it
    bool is_library = false;         // it has no source, so only inlining gives it a site
    size_t size = 0;
    bool is_prepared = false;
  };

  void flatten(llvm::Function& function);
  void flatten_callees(llvm::Function& function);
  bool inline_calls(llvm::Function& function);
  bool may_wait(const llvm::Instruction& instruction) const;

  const Budget& budget_;
  const bool& lanes_run_together_;
  llvm::DenseMap<const llvm::Function*, Summary> summaries_;
};

}  // namespace gpubmc::frontend

// A kernel's parameters as a launch passes them and as --arg names them.
#pragma once

#include "frontend/concolic/memory.hpp"
#include "frontend/kernels.hpp"

namespace gpubmc::frontend::concolic {

class Signature {
 public:
  explicit Signature(llvm::Function& kernel);

  // `addresses` has that of each parameter's value. Images, and fields that --arg cannot name, are left out.
  std::vector<Argument> read(llvm::ArrayRef<uint64_t> addresses, Memory& memory, Terms& terms) const;
  // An address for each parameter, whose value is unknown.
  std::vector<uint64_t> make_unknown(Memory& memory) const;

 private:
  struct Place {
    unsigned parameter = 0;
    uint64_t offset = 0;
    Argument argument;
  };

  llvm::Function* kernel_;
  std::vector<Place> places_;
};

}  // namespace gpubmc::frontend::concolic

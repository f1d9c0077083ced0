// isl, behind the one call that is needed of it.
#pragma once

#include <memory>

#include "solver/summary/decide/linear_system.hpp"

struct isl_ctx;

namespace gpubmc::summary {

class IslBackend {
 public:
  IslBackend();

  // Unknown after so many of isl's operations.
  Solution solve(const LinearSystem& system, unsigned operations);

 private:
  std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context_;
};

}  // namespace gpubmc::summary

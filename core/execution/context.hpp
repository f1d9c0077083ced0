// What travels with one check: its options, its budget and its counters. There are no globals.
#pragma once

#include "core/execution/options.hpp"
#include "core/support/budget.hpp"
#include "core/support/stats.hpp"

namespace gpubmc {

struct Context {
  Options options;
  const Budget& budget;
  Stats stats;
};

}  // namespace gpubmc

#include "encoder/reduce/pipeline.hpp"

#include "encoder/program/validate.hpp"
#include "encoder/reduce/counters.hpp"
#include "encoder/reduce/silent_updates.hpp"
#include "encoder/reduce/symmetry.hpp"
#include "encoder/reduce/value_ranges.hpp"

namespace gpubmc::encoder {
namespace {

struct Pass {
  Reduction reduction{};
  void (*run)(Program&, Context&) = nullptr;
};

// Counters are sought twice. Those that symmetry orders return constants, which may force the order of another
// counter's updates, and that serves the solver better than a position for each of them.
constexpr std::array kPasses{
    Pass{Reduction::Footprints, mark_silent_updates},
    Pass{Reduction::Symmetry, break_symmetry},
    Pass{Reduction::Counters, find_counters_ordered_by_symmetry},
    Pass{Reduction::Values, narrow_values},
    Pass{Reduction::Counters, find_other_counters},
};

}  // namespace

void reduce(Program& program, Context& context, bool keeps_silent_updates) {
  if (context.options.validates) validate(program, "unrolling");
  for (const Pass& pass : kPasses) {
    if (!context.options.uses(pass.reduction) || (keeps_silent_updates && pass.run == mark_silent_updates)) continue;
    pass.run(program, context);
    if (context.options.validates) validate(program, name(pass.reduction));
  }
}

}  // namespace gpubmc::encoder

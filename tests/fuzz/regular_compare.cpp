#include <fmt/format.h>

#include "solver/solver.hpp"
#include "tests/fuzz/regular.hpp"

namespace gpubmc::fuzz {
namespace {

constexpr double kSeconds = 1;

Result check(const Code& code, const Options& options, solver::Engine engine) {
  const Budget budget(kSeconds, std::nullopt);
  Context context{options, budget};
  return solver::check(code, context, engine);
}

}  // namespace

std::optional<Mismatch> compare(const Regular& program, uint64_t seed, Counts& counts) {
  Options options{.allow_early_exit = program.allows_early_exit};
  // Small programs are to take the paths of large ones.
  if (seed % 4 != 0) options.thresholds.unrolled_in_kernel = options.thresholds.unrolled_on_host = 0;
  if (seed % 3 != 0) options.thresholds.events_in_whole_replay = 0;
  try {
    const Result summarised = check(program.code, options, solver::Engine::Summary);
    ++counts[fmt::format("regular: summaries say {}", name(summarised.verdict))];
    if (summarised.verdict == Verdict::Inconclusive) return std::nullopt;
    // A finding must be one of that kind.
    if (summarised.verdict == Verdict::Violation) (options.kinds = {}).add(summarised.findings[0].kind);
    const Result unrolled = check(program.code, options, solver::Engine::Smt);
    if (unrolled.verdict != Verdict::Verified && unrolled.verdict != Verdict::Violation) return std::nullopt;
    ++counts["regular: both decided"];
    for (const std::string& feature : program.features)
      ++counts[fmt::format("regular: both decided, with {}: {}", feature, name(summarised.verdict))];
    if (unrolled.verdict == summarised.verdict) return std::nullopt;
    const Finding& finding = (unrolled.findings.empty() ? summarised : unrolled).findings[0];
    const FindingKey key = finding_key(program.code.source, finding);
    return Mismatch{"summaries", fmt::format("they say {}, and SMT {}: {} at {} {}", name(summarised.verdict),
                                             name(unrolled.verdict), name(key.kind), key.sites[0], key.sites[1])};
  } catch (const std::logic_error& error) {
    return Mismatch{"summaries", error.what()};
  }
}

}  // namespace gpubmc::fuzz

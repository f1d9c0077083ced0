// From evidence to a verdict. verdict_from() is the only code that can make a `verified`: a Conclusion cannot be given
// that value in any other way, so both engines, suppressions and repair are held to one rule.
#pragma once

#include "core/execution/concessions.hpp"
#include "core/execution/options.hpp"

namespace gpubmc {

enum class Verdict : uint8_t { Verified, Violation, Inconclusive, Error };

constexpr std::string_view name(Verdict verdict) {
  return std::array{"verified", "violation", "inconclusive", "error"}[static_cast<size_t>(verdict)];
}

// By InstructionId: the accesses and barriers that a search met under a guard that it did not know to be false.
using Reached = std::vector<bool>;

// Either may be empty, which stands for none.
void unite(Reached& reached, const Reached& more);

// What a search has shown.
struct Evidence {
  std::vector<Finding> findings;
  std::optional<std::string> error;  // a construct that is not modelled can be reached
  std::optional<std::string> gap;    // why some executions were not looked at
  bool meets_assumptions = false;    // in some execution no assumption fails, so a proof would not be empty
  FindingKinds stopped_by;           // the kinds that were not checked for, and can stop a thread
  // In every execution those kinds keep all threads of some launch, or of the whole program, from their ends.
  bool stops_all = false;
  Concessions concessions;
  Reached reached;
};

struct Result;
Result verdict_from(Evidence evidence, const Options& options, std::string engine);

// A Verdict that can be copied and compared freely, but set to Verified only by verdict_from().
class Conclusion {
 public:
  // NOLINTNEXTLINE(*-explicit-*)
  consteval Conclusion(Verdict verdict) : verdict_(verdict) {
    if (verdict == Verdict::Verified) only_verdict_from_may_verify();
  }
  constexpr operator Verdict() const { return verdict_; }  // NOLINT(*-explicit-*)

 private:
  friend Result verdict_from(Evidence evidence, const Options& options, std::string engine);
  static void only_verdict_from_may_verify();  // not defined: a call at compile time is an error

  Verdict verdict_;
};

struct Result {
  Conclusion verdict = Verdict::Inconclusive;
  std::string reason;  // of Inconclusive and Error; of a Violation, why a list of all findings may lack some
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // what qualifies the verdict
  std::string engine;
  Concessions concessions;  // of Verified
  Reached reached;          // of Verified
};

}  // namespace gpubmc

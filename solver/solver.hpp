// Verdicts from one engine, or from several.
#pragma once

#include <stdexcept>

#include "core/execution/context.hpp"
#include "core/execution/outcomes.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::solver {

// Auto tries the summaries, and then takes the first conclusive answer of SMT and DPOR. Both waits for those two, and
// requires that conclusive answers agree.
enum class Engine : uint8_t { Auto, Smt, Dpor, Both, Summary };

constexpr std::string_view name(Engine engine) {
  return std::array{"auto", "smt", "dpor", "both", "summary"}[static_cast<size_t>(engine)];
}

// What a slower way gets to complete a list of findings, once a quicker one has some.
inline constexpr double kListSeconds = 10;

struct Disagreement : std::logic_error {
  Disagreement(const std::string& message, Result from_smt, Result from_dpor)
      : std::logic_error(message), smt(std::move(from_smt)), dpor(std::move(from_dpor)) {}

  Result smt;
  Result dpor;
};

// Limits end in an inconclusive result and unmodelled constructs in an error. Result::engine says who answered. A
// fault of our own throws std::logic_error.
Result check(const Code& code, Context& context, Engine engine);

// Every final state. Limits end in Outcomes::incomplete_reason; an unmodelled construct throws InputError.
Outcomes outcomes(const Code& code, Context& context, Engine engine, const std::vector<Observed>& observed);

}  // namespace gpubmc::solver

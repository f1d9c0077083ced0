// The SMT engine: unroll, encode, ask, replay, deepen.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/outcomes.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::smt {

// Limits end in an inconclusive result and unmodelled constructs in an error. A witness that fails replay, like any
// other fault of our own, throws std::logic_error.
Result check(const Code& code, Context& context);

// The same, but inconclusive as soon as the reduction `pipelines` declines.
Result check_pipeline(const Code& code, Context& context);

// Limits end in Outcomes::incomplete_reason; an unmodelled construct throws InputError.
Outcomes outcomes(const Code& code, Context& context, const std::vector<Observed>& observed);

// Under PTX's model, the reduction `protocols` alone: a proof, or nothing.
std::optional<Result> prove_protocol(const Code& code, Context& context);

}  // namespace gpubmc::smt

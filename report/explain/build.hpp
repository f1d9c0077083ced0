// The entry to this folder: makes a Report from an engine's result, or from the exception that ended a command.
#pragma once

#include <exception>

#include "core/execution/options.hpp"
#include "core/ir/code.hpp"
#include "report/report.hpp"

namespace gpubmc::report {

// Adds what the user can do to an engine's refusal of a construct.
std::string with_next_step(const std::string& refusal);

Report from_result(const Code& code, const Options& options, const Result& result);
Report from_disagreement(const Code& code, const Options& options, const std::vector<Result>& results);
Report from_failure(const std::exception_ptr& failure);

}  // namespace gpubmc::report

// The parts of a Report that are not about one finding: its reason, and the assumptions that the verdict rests on.
#include "report/explain/build.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/explain/coverage.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

// Whether a thread can wait for one of another warp or block by other means than its block's barrier.
bool relies_on_progress(const Code& code) {
  for (const Function& function : code.functions) {
    for (const CodeBlock& block : function.blocks) {
      const bool can_idle = block.loop != kNone<LoopId> && code[block.loop].can_idle;
      const auto waits = [&](const Instruction& instruction) {
        if (instruction.op == Op::Barrier) return instruction.participants == Participants::Counted;
        if (instruction.op == Op::Test) return true;
        return can_idle && is_access(instruction.op) && is_atomic(instruction.access.order);
      };
      if (std::ranges::any_of(block.body, waits)) return true;
    }
  }
  return false;
}

std::vector<std::string> assumptions(const Code& code, const Options& options, Concessions concessions) {
  std::vector<std::string> lines = code.assumptions;
  lines.push_back(fmt::format("memory model: {}", options.rules().title));
  if (code.is_strict) lines.emplace_back("--strict-async: asynchronous operations are held to the letter of PTX");
  for (size_t at = 0; at < kConcessions.size(); ++at) {
    if (concessions.has(static_cast<Concession>(at)))
      lines.push_back(fmt::format("conceded, unless --strict-async is given: {}", kConcessions[at]));
  }
  if (options.resident) {
    lines.push_back(fmt::format(
        "--resident {}: at most that many blocks of a launch run at once, and start in any order", *options.resident));
  }
  if (relies_on_progress(code)) {
    lines.emplace_back(options.resident ? "the threads of resident blocks are scheduled fairly"
                                        : "threads that wait for each other are all resident, and scheduled fairly");
  }
  if (options.allow_early_exit) lines.emplace_back("a block's barrier completes without threads that have exited");
  std::vector<std::string_view> kinds;
  for (const FindingKind kind : kFindingKinds) {
    if (options.kinds.has(kind)) kinds.push_back(name(kind));
  }
  const bool all = options.kinds == FindingKinds::all();
  lines.push_back(fmt::format("checked{} for: {}", all ? "" : " only", fmt::join(kinds, ", ")));
  return lines;
}

Report internal_error(std::string_view what) {
  return {.verdict = Verdict::Error, .internal = true, .reason = fmt::format("internal error: {}", what)};
}

}  // namespace

std::string with_next_step(const std::string& refusal) {
  if (!refusal.ends_with(" is not supported")) return refusal;
  return refusal + "; leave it out, or put simpler code in its place, under `#ifdef __GPUBMC__`";
}

Report from_result(const Code& code, const Options& options, const Result& result) {
  Report report{.verdict = result.verdict,
                .reason = with_next_step(result.reason),
                .findings = explain(code, options, result.findings),
                .assumptions = assumptions(code, options, result.concessions),
                .notes = result.notes,
                .engine = result.engine};
  if (result.verdict == Verdict::Verified) {
    report.reason = "no execution has a finding, and none reaches a bound";
    add_coverage(code, result.reached, report);
  }
  if (result.verdict == Verdict::Violation) report.reason = headline(report.findings.at(0));
  return report;
}

Report from_disagreement(const Code& code, const Options& options, const std::vector<Result>& results) {
  Report report = internal_error("the engines disagree");
  for (const Result& result : results) report.answers.push_back(from_result(code, options, result));
  return report;
}

Report from_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    return {.verdict = Verdict::Error, .reason = error.what()};
  } catch (const LimitReached& limit) {
    return {.verdict = Verdict::Inconclusive, .reason = limit.what()};
  } catch (const std::bad_alloc&) {
    return {.verdict = Verdict::Inconclusive, .reason = "memory ran out; check a smaller --grid or --block"};
  } catch (const std::exception& error) {
    return internal_error(error.what());
  } catch (...) {
    return internal_error("an exception of unknown type");
  }
}

}  // namespace gpubmc::report

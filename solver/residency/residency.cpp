#include "solver/residency/residency.hpp"

#include <algorithm>
#include <set>

#include "core/execution/reached.hpp"
#include "core/ir/device_functions.hpp"
#include "core/model/residency.hpp"
#include "solver/residency/absences.hpp"
#include "solver/residency/gate.hpp"
#include "solver/residency/polls.hpp"
#include "solver/residency/probe.hpp"
#include "solver/residency/reliance.hpp"
#include "solver/residency/ungated.hpp"
#include "solver/residency/writer.hpp"

namespace gpubmc::residency {
namespace {

// The summaries prove no program in which a thread can spin.
bool is_summarised(const Result& proof) { return proof.engine == "summary"; }

bool all_launches_fit(const Code& code, uint32_t places) {
  bool fit = true;
  for_each_instruction(code, [&](const Instruction& launch) {
    uint64_t blocks = 1;
    for (size_t at = 1; launch.op == Op::Launch && fit && at <= 3; ++at)
      fit = !launch.operands[at].is_register && (blocks *= launch.operands[at].bits) <= places;
  });
  return fit;
}

bool has_barrier(const Code& code, const Reached& reached) {
  bool has = false;
  for_each_instruction(code, [&](const Instruction& barrier) {
    has = has || (barrier.op == Op::Barrier && (index(barrier.id) >= reached.size() || reached[index(barrier.id)]));
  });
  return has;
}

class LimitedCheck {
 public:
  LimitedCheck(const Code& code, Context& context, const Search& search, uint32_t places)
      : code_(code), context_(context), options_(context.options), search_(search), places_(places) {
    if (options_.kinds.has(FindingKind::Hang)) polls_ = polls_of(code, options_);
  }

  Result run() {
    if (!polls_.empty()) {
      if (std::optional<Result> found = probed(Effort::Glance)) return std::move(*found);
    }
    const std::optional<Code> refusing = refusing_large_launches(code_, places_);
    Result unlimited = searched(refusing ? *refusing : code_);
    const size_t found = unlimited.findings.size();
    std::erase_if(unlimited.findings, [&](const Finding& finding) { return !can_occur(finding); });
    if (unlimited.findings.size() == found && settles(unlimited)) return unlimited;
    if (unlimited.verdict != Verdict::Verified && !unlimited.findings.empty() && !options_.all_findings)
      return unlimited;
    std::optional<Result> limited = probed(Effort::Whole);
    if (!limited && unlimited.verdict == Verdict::Verified && waits_only_for_started(unlimited.reached))
      return unlimited;
    if (!limited) limited = searched_with_gate();
    return combined(std::move(unlimited), std::move(*limited));
  }

 private:
  // Under sequential consistency the order in which blocks take their places must be that of the interleaving.
  bool can_occur(const Finding& finding) const {
    return fits_in(places_, finding) && (options_.model != Model::Sc || is_in_interleaved_order(*finding.execution));
  }

  bool settles(const Result& unlimited) const {
    if (polls_.empty() || unlimited.verdict == Verdict::Error) return true;
    if (unlimited.verdict == Verdict::Inconclusive) return context_.budget.spent().has_value();
    return unlimited.verdict == Verdict::Verified &&
           (is_summarised(unlimited) || among_reached(polls_, unlimited.reached).empty());
  }

  Result searched(const Code& changed) {
    Result result = search_(changed, context_);
    if (&changed != &code_) result.reached = reached_in_original(code_, changed, result.reached);
    return result;
  }

  std::optional<Result> probed(Effort effort) {
    if (!options_.uses(Reduction::Probe) || options_.all_findings) return std::nullopt;
    const PhaseTimer timer(context_.stats, "replay");
    try {
      Result result =
          verdict_from({.findings = probe(code_, gated(code_, places_, Leaving::AtBarrier), context_, effort)},
                       options_, std::string(name(Reduction::Probe)));
      if (result.findings.empty()) return std::nullopt;
      context_.applied(Reduction::Probe, "findings in one concrete run", result.findings.size());
      note_if_hangs_anyway(result);
      return result;
    } catch (const std::runtime_error&) {
      return std::nullopt;  // the engines meet the same limit or construct, and name it
    }
  }

  void note_if_hangs_anyway(Result& result) const {
    try {
      if (result.findings[0].kind == FindingKind::Hang && hangs_anyway(code_, context_))
        result.notes.emplace_back("it also hangs with all blocks resident; leave out --resident to see that");
    } catch (const LimitReached&) {
      return;  // the finding stands without the note
    }
  }

  bool waits_only_for_started(const Reached& reached) {
    const auto is_proved = [&](Absentee absentee) {
      return search_(with_absent_blocks(code_, places_, absentee), context_).verdict == Verdict::Verified;
    };
    try {
      return (!has_barrier(code_, reached) && is_proved(Absentee::Thread)) || is_proved(Absentee::Block);
    } catch (const InputError&) {
      return false;
    }
  }

  Result searched_with_gate() {
    try {
      Result result = searched_with_gate(Leaving::AtBarrier);
      return has_artefact_ ? searched_with_gate(Leaving::Counted) : result;
    } catch (const InputError& obstacle) {
      return {.reason = std::string(obstacle.what()) + ", which --resident does not model"};
    }
  }

  // The barrier at the exit can stop a block that would go on. That must not go unnoticed, so both kinds of waiting for
  // ever are looked for.
  Result searched_with_gate(Leaving leaving) {
    const Code changed = gated(code_, places_, leaving);
    if (leaving == Leaving::AtBarrier) {
      context_.options.kinds.add(FindingKind::BarrierDivergence);
      context_.options.kinds.add(FindingKind::Hang);
    }
    Result result = searched(changed);
    context_.options = options_;
    if (result.verdict != Verdict::Violation) return result;
    const auto diverges = [](const Result& of) {
      return std::ranges::count(of.findings, FindingKind::BarrierDivergence, &Finding::kind) != 0;
    };
    const bool diverged = diverges(result);
    result.findings = ungated(code_, options_, result.findings);
    has_artefact_ = result.findings.empty() || (diverged && options_.all_findings);
    if (!result.findings.empty()) return result;
    return {.reason = "threads can wait for ever, in a way that is no finding of the kinds checked for",
            .engine = result.engine};
  }

  Result combined(Result unlimited, Result limited) const {
    if (limited.verdict == Verdict::Violation) {
      add_findings(limited, unlimited.findings);
      return limited;
    }
    if (!unlimited.findings.empty()) {
      if (limited.verdict != Verdict::Verified && unlimited.reason.empty())
        unlimited.notes.push_back("there may be more findings: " + (unlimited.reason = limited.reason));
      return unlimited;
    }
    if (limited.verdict == Verdict::Verified) return limited;
    if (unlimited.verdict == Verdict::Inconclusive) return unlimited;
    limited.notes.emplace_back(unlimited.verdict == Verdict::Verified
                                   ? "with all blocks resident it is verified, so only a hang is open"
                                   : "with all blocks resident there is a finding; leave out --resident to see it");
    return limited;
  }

  void add_findings(Result& result, const std::vector<Finding>& more) const {
    std::set<FindingKey> seen;
    for (const Finding& finding : result.findings) seen.insert(finding_key(code_.source, finding));
    for (const Finding& finding : more) {
      if (seen.insert(finding_key(code_.source, finding)).second) result.findings.push_back(finding);
    }
    std::ranges::stable_partition(result.findings, [](const Finding& finding) { return is_race(finding.kind); });
  }

  const Code& code_;
  Context& context_;
  const Options options_;
  const Search& search_;
  uint32_t places_;
  std::vector<const Instruction*> polls_;  // none unless hangs are checked for
  bool has_artefact_ = false;              // the last search found something that only the gate causes
};

}  // namespace

Result check(const Code& code, Context& context, const Search& search) {
  const std::optional<uint32_t> places = context.options.resident;
  if (places && !all_launches_fit(code, *places)) return LimitedCheck(code, context, search, *places).run();
  Result result = search(code, context);
  if (!places && result.verdict == Verdict::Verified && !is_summarised(result) &&
      context.options.kinds.has(FindingKind::Hang) && blocks_wait_for_each_other(code, context, result.reached)) {
    result.notes.emplace_back(
        "one block waits for another, and this proof needs them resident together, which only a cooperative launch "
        "promises; --resident N checks it with N blocks at once");
  }
  return result;
}

}  // namespace gpubmc::residency

#include "cli/commands/suppressed_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "cli/commands/ptx_hint.hpp"
#include "report/explain/build.hpp"

namespace gpubmc::cli {
namespace {

// The model stops a thread at such a finding, but a GPU may run on.
bool cuts_thread_short(FindingKind kind) {
  return kind == FindingKind::InvalidAccess || kind == FindingKind::BarrierDivergence;
}

class SuppressedCheck {
 public:
  SuppressedCheck(const Code& code, Context& context, solver::Engine engine, Suppressions& suppressions,
                  bool is_for_nvidia)
      : code_(code),
        context_(context),
        engine_(engine),
        suppressions_(suppressions),
        asked_(context.options),
        is_for_nvidia_(is_for_nvidia) {}

  // Engines stop at the first finding, and are faster for it. Only if that one is suppressed must they find them all.
  report::Report run() {
    search();
    if (report_.findings.empty() && !report_.suppressed.empty() && !asked_.all_findings) {
      const std::vector<report::Explanation> first = report_.suppressed;
      context_.options.all_findings = true;
      search();
      // A limit may end the second search before it has found anything.
      if (report_.suppressed.empty()) report_.suppressed = first;
    }
    if (!report_.findings.empty()) {
      if (!asked_.all_findings) report_.findings.resize(1);
      if (ptx_may_accept_) add_ptx_hint(report_.findings[0]);
      report_.reason = report::headline(report_.findings[0]);
      if (asked_.all_findings && std::ranges::any_of(result_.findings, cuts_thread_short, &Finding::kind))
        report_.notes.emplace_back("a finding stops a thread, so there may be more in what that thread would do next");
    } else if (report_.verdict == Verdict::Violation) {
      judge_remainder();
    }
    context_.options = asked_;
    return std::move(report_);
  }

 private:
  void search() {
    result_ = solver::check(code_, context_, engine_);
    // To judge a long execution again takes as long as to explain it.
    std::future<bool> judged;
    if (is_for_nvidia_ && !result_.findings.empty())
      judged = std::async(std::launch::async, [&] { return ptx_may_accept(context_, result_.findings[0]); });
    report_ = report::from_result(code_, context_.options, result_);
    suppressions_.apply(report_, context_.budget);
    ptx_may_accept_ = judged.valid() && judged.get();
  }

  // Suppressions keep the order, so with none this explains the engine's first finding.
  void add_ptx_hint(report::Explanation& first) const {
    if (!report_.suppressed.empty()) return;
    if (const std::optional<std::string> hint = ptx_hint(code_, context_, result_.findings[0]))
      first.hints.push_back(*hint);
  }

  void leave_open(std::string reason) {
    report_.verdict = Verdict::Inconclusive;
    report_.reason = std::move(reason);
  }

  // An engine that has a finding does not ask what else stands in the way of a proof, such as an assumption that
  // nothing meets. A check for the other kinds does.
  void judge_remainder() {
    if (!result_.reason.empty()) {
      std::erase_if(report_.notes, [&](const std::string& note) { return note.ends_with(result_.reason); });
      return leave_open("every finding so far is suppressed, but there may be others: " + result_.reason);
    }
    const auto cut = std::ranges::find_if(report_.suppressed, cuts_thread_short, &report::Explanation::kind);
    if (cut != report_.suppressed.end()) {
      return leave_open(fmt::format("{}; that is suppressed, but what the thread would do next was not checked",
                                    report::headline(*cut)));
    }
    context_.options.all_findings = false;
    context_.options.kinds = {};
    for (const FindingKind kind : kFindingKinds) {
      if (asked_.kinds.has(kind) && std::ranges::count(report_.suppressed, kind, &report::Explanation::kind) == 0)
        context_.options.kinds.add(kind);
    }
    const report::Report rest = report::from_result(code_, asked_, solver::check(code_, context_, engine_));
    report_.verdict = rest.verdict;
    report_.findings = rest.findings;
    report_.reason = rest.reason;
    report_.reached = rest.reached;
    report_.unreached = rest.unreached;
    if (rest.verdict == Verdict::Verified)
      report_.reason = "no execution has a finding but those suppressed, and none reaches a bound";
    if (rest.verdict == Verdict::Inconclusive)
      report_.reason = "every finding is suppressed, but a check without their kinds is open: " + rest.reason;
    // These tell of the kinds that the user left out.
    if (asked_.kinds != FindingKinds::all())
      report_.notes.insert(report_.notes.end(), rest.notes.begin(), rest.notes.end());
    if (!std::ranges::all_of(report_.suppressed, is_race, &report::Explanation::kind))
      report_.notes.emplace_back(
          "a suppressed finding stops a thread, and what that thread would do next was not checked");
  }

  const Code& code_;
  Context& context_;
  solver::Engine engine_;
  Suppressions& suppressions_;
  const Options asked_;
  bool is_for_nvidia_;
  Result result_;
  bool ptx_may_accept_ = false;  // its first finding
  report::Report report_;
};

}  // namespace

report::Report check_with_suppressions(const Code& code, Context& context, solver::Engine engine,
                                       Suppressions& suppressions, bool is_for_nvidia) {
  return SuppressedCheck(code, context, engine, suppressions, is_for_nvidia).run();
}

}  // namespace gpubmc::cli

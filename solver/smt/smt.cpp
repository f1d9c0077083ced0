// What a search amounts to: a verdict, or a set of final states.
#include "solver/smt/smt.hpp"

#include <algorithm>

#include "solver/smt/search.hpp"

namespace gpubmc::smt {
namespace {

using encoder::Term;

// A search may switch a reduction off, which is no business of the caller's.
class OptionsKeeper {
 public:
  explicit OptionsKeeper(Context& context) : context_(context), kept_(context.options) {}
  OptionsKeeper(const OptionsKeeper&) = delete;
  OptionsKeeper& operator=(const OptionsKeeper&) = delete;
  ~OptionsKeeper() { context_.options = kept_; }

 private:
  Context& context_;
  Options kept_;
};

bool can_stop_a_thread(Inquiry& inquiry, FindingKind kind) {
  std::vector<Term> conditions;
  for (const encoder::Goal& goal : goals_of(inquiry.relations(), kind)) {
    if (goal.sites[1] == kNone<SiteId>) conditions.push_back(goal.holds);
  }
  return inquiry.reach(conditions).has_value();
}

void list_states(const Code& code, Inquiry& inquiry, const std::vector<Observed>& observed, Outcomes& found) {
  encoder::Relations& relations = inquiry.relations();
  std::vector<Term> values;
  for (const auto& [object, offset, size] : observed) {
    const StaticObject& variable = code.objects[index(object)];
    values.push_back(relations.communication().final_value({object, variable.unknown_contents, variable.contents},
                                                           encoder::concrete_extent(offset, size)));
  }
  const Term is_new = inquiry.formula().fresh();
  inquiry.formula().add({!is_new, all_exit(relations)});
  while (std::optional<Answer> answer = inquiry.reach(std::array{is_new})) {
    if (answer->is_approximate) throw LimitReached("a final state rests on floating-point results of unknown operands");
    std::vector<uint64_t> state;
    std::vector<Term> differs{!is_new};
    for (const Term value : values) {
      state.push_back(answer->candidate.model[value]);
      differs.push_back(!relations.terms.equal(value, Term::constant(state.back(), value.width)));
    }
    found.states.insert(state);
    inquiry.formula().add(differs);
  }
}

}  // namespace

Result check(const Code& code, Context& context) {
  const OptionsKeeper keeper(context);
  Result result{.engine = "smt"};
  bool escapes = true;
  Search search(code, context);
  search.run([&](Inquiry& inquiry) {
    if (!search.findings.empty() || search.gap) return;
    const Term is_uncut = escapes_assumptions(inquiry.relations());
    escapes = is_uncut == encoder::kTrue || inquiry.reach(std::array{is_uncut});
    result.notes.clear();
    for (const FindingKind kind : kFindingKinds) {
      if (!is_race(kind) && !context.options.kinds.has(kind) && can_stop_a_thread(inquiry, kind))
        result.notes.push_back("a thread can be stopped by " + std::string(name(kind)) +
                               ", which was not checked for; what it would do next was not explored");
    }
  });
  const std::optional<std::string> gap = search.error ? search.error : search.gap;
  if (!search.findings.empty()) {
    result.verdict = Verdict::Violation;
    result.findings = std::move(search.findings);
    std::ranges::stable_partition(result.findings, [](const Finding& finding) { return is_race(finding.kind); });
    if (gap && context.options.all_findings) {
      result.reason = *gap;
      result.notes.push_back("there may be more findings: " + *gap);
    }
  } else if (gap) {
    result.verdict = search.error ? Verdict::Error : Verdict::Inconclusive;
    result.reason = *gap;
  } else if (!escapes) {
    result.reason = "an assumption fails in every execution, so nothing was checked to its end";
  } else {
    result.verdict = Verdict::Verified;
  }
  return result;
}

Outcomes outcomes(const Code& code, Context& context, const std::vector<Observed>& observed) {
  const OptionsKeeper keeper(context);
  // Every write may be the last, whether or not a thread looks at it.
  context.options.disable(Reduction::Slice);
  context.options.disable(Reduction::Footprints);
  context.options.disable(Reduction::Symmetry);
  context.options.all_findings = true;
  Outcomes found;
  Search search(code, context);
  search.survey(observed);
  search.run([&](Inquiry& inquiry) { list_states(code, inquiry, observed, found); });
  if (search.error) throw InputError(*search.error);
  for (const Finding& finding : search.findings) found.kinds.add(finding.kind);
  found.incomplete_reason = search.gap.value_or("");
  return found;
}

}  // namespace gpubmc::smt

// From the first check to a patch. The search edits Code, which only approximates what editing the source does. So each
// assignment that it finds is written into the source, compiled and checked again before it is shown.
#include "repair/repair.hpp"

#include <algorithm>
#include <chrono>
#include <functional>

#include "core/support/files.hpp"
#include "repair/collector.hpp"
#include "repair/computation.hpp"
#include "repair/launch_warnings.hpp"
#include "repair/search.hpp"

namespace gpubmc::repair {
namespace {

constexpr unsigned kMaxFailedRechecks = 8;
// The time that `relax` gives to a check under --strict-async, which may try each of 32 lanes as the elected one.
constexpr double kStrictSeconds = 10;
constexpr double kStrictSlowdown = 40;

// A program in each launch, up to the first that does not verify.
struct Checked {
  std::vector<Code> programs;
  Result result;
};

Checked load_and_check(const Task& task, Context& context, const std::function<Code(const LaunchSize*)>& load) {
  Checked checked;
  for (size_t at = 0; at < std::max<size_t>(task.launches.size(), 1); ++at) {
    checked.programs.push_back(load(task.launches.empty() ? nullptr : &task.launches[at]));
    checked.result = solver::check(checked.programs.back(), context, task.engine);
    if (checked.result.verdict != Verdict::Verified) break;
  }
  return checked;
}

Checked check_as_written(const Task& task, Context& context) {
  return load_and_check(task, context, [&](const LaunchSize* launch) {
    return frontend::load(launch != nullptr ? launched(task.request, *launch) : task.request, context);
  });
}

std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

class PatchSynthesis {
 public:
  PatchSynthesis(const Task& task, Context& context, Outcome& outcome)
      : task_(task),
        context_(context),
        outcome_(outcome),
        sources_(task.request, outcome.code),
        candidates_(collect_edit_sites(task, sources_, outcome.code, context, outcome.notes)),
        search_(task, candidates_, context, outcome.original.engine == name(solver::Engine::Summary)),
        unrefuted_reason_(candidates_.missing) {}

  void run() {
    try {
      while (outcome_.patches.size() <= task_.alternatives) {
        const std::optional<Assignment> assignment = search_.next();
        if (!assignment) break;
        if (*assignment == candidates_.unchanged() && task_.goal == Goal::Relax) return conclude();
        recheck(*assignment);
      }
    } catch (const LimitReached& limit) {
      if (outcome_.patches.empty()) throw;
      outcome_.notes.push_back(std::string("there may be more alternatives: ") + limit.what());
    }
    conclude();
  }

 private:
  std::vector<size_t> moved(const Assignment& assignment) const {
    std::vector<size_t> edit_sites;
    for (size_t edit_site = 0; edit_site < assignment.size(); ++edit_site) {
      if (assignment[edit_site] != candidates_.edit_sites[edit_site].current) edit_sites.push_back(edit_site);
    }
    return edit_sites;
  }

  std::string where(const Origin& origin) const { return sources_.where({origin.file, origin.offset}); }

  std::vector<TextEdit> trial_edits(const Assignment& assignment, const std::vector<size_t>& edit_sites) const {
    std::vector<TextEdit> edits;
    for (const size_t edit_site : edit_sites) {
      const Setting& setting = candidates_.edit_sites[edit_site].settings[assignment[edit_site]];
      std::ranges::copy(setting.trial_edits.value_or(setting.edits), std::back_inserter(edits));
    }
    return edits;
  }

  // `patched` is the program under the assignment.
  bool only_synchronises(const Assignment& assignment, const Code& patched) {
    const std::vector<TextEdit> edits = trial_edits(assignment, moved(assignment));
    return edits == candidates_.edits_under(assignment) ? same_computation(sources_, outcome_.code, patched, edits)
                                                        : keeps_computation(sources_, outcome_.code, edits, context_);
  }

  bool forbid_what_does_more(const Assignment& assignment) {
    bool found = false;
    for (const size_t edit_site : moved(assignment)) {
      if (keeps_computation(sources_, outcome_.code, trial_edits(assignment, {edit_site}), context_)) continue;
      outcome_.notes.push_back(where(candidates_.edit_sites[edit_site].origins[0]) +
                               ": this is not edited, since that would change more than synchronisation");
      search_.forbid(edit_site);
      found = true;
    }
    return found;
  }

  void recheck(const Assignment& assignment) {
    Checked checked;
    try {
      checked = load_and_check(task_, context_, [&](const LaunchSize* launch) {
        return sources_.load(candidates_.edits_under(assignment), context_, launch);
      });
    } catch (const InputError& error) {
      checked.result = {.verdict = Verdict::Error, .reason = error.what()};
    }
    if (checked.result.verdict != Verdict::Error && !only_synchronises(assignment, checked.programs.back())) {
      if (forbid_what_does_more(assignment)) return;
      checked.result = {.reason = "its edits together would change more than synchronisation"};
    }
    if (checked.result.verdict == Verdict::Verified) return accept(assignment, checked);
    context_.budget.check();
    search_.rule_out(assignment);
    if (checked.result.verdict == Verdict::Error && forbid_what_does_not_compile(assignment)) return;
    const std::string reason =
        checked.result.verdict == Verdict::Violation
            ? "once compiled it has " + describe(checked.programs.back().source, checked.result.findings[0])
            : checked.result.reason;
    if (checked.result.verdict != Verdict::Violation && !unrefuted_reason_) unrefuted_reason_ = reason;
    if (++failed_rechecks_ >= kMaxFailedRechecks) throw LimitReached("no patch could be verified: " + reason);
  }

  bool forbid_what_does_not_compile(const Assignment& assignment) {
    bool found = false;
    for (const size_t edit_site : moved(assignment)) {
      const Setting& setting = candidates_.edit_sites[edit_site].settings[assignment[edit_site]];
      try {
        sources_.load(setting.edits, context_);
      } catch (const InputError&) {
        outcome_.notes.push_back(where(candidates_.edit_sites[edit_site].origins[0]) + ": `" + setting.after +
                                 "` does not compile here");
        search_.forbid(edit_site);
        found = true;
      }
    }
    return found;
  }

  // The reason that the report gives for an edit: in a repair, the finding that returns without it; in a relaxation,
  // the finding that the weakest setting would bring.
  std::string reason_for(size_t edit_site, Assignment assignment) {
    const EditSite& edited = candidates_.edit_sites[edit_site];
    if (task_.goal == Goal::Repair) {
      assignment[edit_site] = edited.current;
      const std::optional<std::string> finding = search_.finding_under(assignment);
      return finding ? "without it there is " + *finding : "without it the program does not verify";
    }
    if (assignment[edit_site] == 0) return "no finding needs more";
    assignment[edit_site] = 0;
    const std::optional<std::string> finding = search_.finding_under(assignment);
    return finding ? "this much prevents " + *finding : "with less the program does not verify";
  }

  void accept(const Assignment& assignment, const Checked& checked) {
    Patch patch;
    const std::vector<TextEdit> edits = normalised(candidates_.edits_under(assignment));
    std::vector<Strength> chosen;
    std::vector<std::pair<Spot, Edit>> listed;
    for (const size_t at : moved(assignment)) {
      const EditSite& edit_site = candidates_.edit_sites[at];
      const Setting& setting = edit_site.settings[assignment[at]];
      // An edit inside a statement that is removed is not in the patch, so it is not listed.
      if (!std::ranges::binary_search(edits, setting.edits[0])) continue;
      chosen.push_back(setting.strength);
      patch.weight += setting.weight;
      const std::string reason = reason_for(at, assignment);
      for (const Origin& origin : edit_site.origins) {
        const File& file = sources_[origin.file];
        listed.emplace_back(
            Spot{origin.file, origin.offset},
            Edit{edit_site.kind, file.path, file.text.line_of(origin.offset), origin.before, setting.after, reason});
      }
      if (outcome_.patches.empty() && search_.promotes_data(at)) {
        outcome_.warnings.push_back(
            where(edit_site.origins[0]) +
            ": making this access atomic ends the race, but leaves open which access comes first");
      }
    }
    std::ranges::stable_sort(listed, {}, &std::pair<Spot, Edit>::first);
    for (auto& [spot, edit] : listed) patch.edits.push_back(std::move(edit));
    for (size_t file = 0; file < sources_.files().size(); ++file) {
      const std::vector<TextEdit> own = edits_of(file, edits);
      if (own.empty()) continue;
      const Text& text = sources_[file].text;
      patch.files.push_back({sources_[file].path, text.contents(), patched(text.contents(), own)});
      patch.diff += unified_diff(sources_[file].path, text, own);
    }
    if (outcome_.patches.empty()) {
      outcome_.optimal = !unrefuted_reason_;
      if (unrefuted_reason_) outcome_.notes.push_back("there may be a better patch: " + *unrefuted_reason_);
      std::ranges::move(launch_warnings(checked.programs, chosen, context_), std::back_inserter(outcome_.warnings));
      outcome_.notes.insert(outcome_.notes.end(), checked.result.notes.begin(), checked.result.notes.end());
      warn_of_stand_ins();
      warn_of_bulk_copies(assignment);
    }
    outcome_.patches.push_back(std::move(patch));
    search_.rule_out_with_stronger(assignment);
  }

  void warn_of_stand_ins() {
    const auto file = std::ranges::find_if(sources_.files(), [](const File& each) { return !each.stand_ins.empty(); });
    if (file == sources_.files().end()) return;
    const size_t first = std::ranges::min(file->stand_ins, {}, &Branch::begin).tests[0]->begin;
    outcome_.warnings.push_back(sources_.where({static_cast<size_t>(file - sources_.files().begin()), first}) +
                                ": this code depends on __GPUBMC__, and the patch was not checked with what your own "
                                "build has in its place");
  }

  // The model makes every copy of `cuda::memcpy_async` by `cp.async`, whose groups a wait can cover.
  void warn_of_bulk_copies(const Assignment& assignment) {
    for (const size_t at : moved(assignment)) {
      const EditSite& edit_site = candidates_.edit_sites[at];
      const Slot& slot = candidates_.slot(edit_site.targets[0].slot);
      const File& file = sources_[edit_site.origins[0].file];
      if (!slot.is_inserted || slot.queue != Queue::Copies || !file.mentions("memcpy_async") ||
          !file.mentions("cuda/barrier"))
        continue;
      outcome_.warnings.push_back(where(edit_site.origins[0]) +
                                  ": this wait does not cover a bulk copy, which libcu++ may use for a `memcpy_async` "
                                  "that is bound to a barrier; for such a copy, wait at that barrier instead");
    }
  }

  void conclude() {
    if (outcome_.patches.empty() || task_.goal == Goal::Relax)
      outcome_.notes.insert(outcome_.notes.end(), candidates_.withheld.begin(), candidates_.withheld.end());
    if (!outcome_.patches.empty()) {
      outcome_.status = task_.goal == Goal::Repair ? Status::Repaired : Status::Relaxed;
      outcome_.reason = counted(outcome_.patches[0].edits.size(), "edit") + ", and the patched source verifies";
    } else if (unrefuted_reason_) {
      outcome_.reason = "no patch could be verified: " + *unrefuted_reason_;
    } else if (task_.goal == Goal::Relax) {
      outcome_.status = Status::Verified;
      outcome_.optimal = true;
      outcome_.reason = "nothing can be weakened";
    } else {
      explain_failure();
    }
  }

  void explain_failure() {
    outcome_.status = Status::Unrepairable;
    const std::optional<Finding>& last = search_.last_finding();
    const Finding& finding = last ? *last : outcome_.original.findings[0];
    const SourceMap& source = last ? candidates_.code.source : outcome_.code.source;
    outcome_.reason = "no set of the candidate edits removes every finding, such as " + describe(source, finding);
    if (is_race(finding.kind) && search_.promotion_may_help())
      outcome_.notes.emplace_back(
          "--promote-plain may end the race by making the accesses atomic, which orders nothing");
    if (last) name_fixed_words(finding);

    Context interleaved{context_.options, context_.budget, {}};
    interleaved.options.model = Model::Sc;
    interleaved.options.kinds = {};
    interleaved.options.kinds.add(finding.kind);
    const Result result = solver::check(outcome_.code, interleaved, task_.engine);
    outcome_.under_sc = result.verdict;
    if (result.verdict == Verdict::Verified) {
      outcome_.reason += "; it does not occur under --model sc, so it comes from weak ordering";
    } else if (result.verdict == Verdict::Violation) {
      outcome_.reason += "; " + describe(outcome_.code.source, result.findings[0]) + " also occurs under --model sc" +
                         (is_race(finding.kind) ? "" : ", so the logic has to change");
    } else {
      outcome_.reason += "; whether it occurs under --model sc is open: " + result.reason;
    }
  }

  // Notes the accesses of a scope race whose narrow scope no edit site can widen.
  void name_fixed_words(const Finding& finding) {
    if (finding.kind != FindingKind::ScopeRace || !task_.allows(EditKind::Scope)) return;
    for (const EventId id : finding.events) {
      const Event& event = (*finding.execution)[id];
      const auto sets_it = [&](const EditSite& edit_site) {
        return std::ranges::count(edit_site.targets, event.site, &Target::slot) != 0;
      };
      if (event.scope >= Scope::Device || std::ranges::any_of(candidates_.edit_sites, sets_it)) continue;
      const std::string note = candidates_.code.source.where(event.site) + ": the " + std::string(name(event.scope)) +
                               " scope of this access comes from no word in your files that can be edited";
      if (std::ranges::count(outcome_.notes, note) == 0) outcome_.notes.push_back(note);
    }
  }

  const Task& task_;
  Context& context_;
  Outcome& outcome_;
  Sources sources_;
  Candidates candidates_;
  AssignmentSearch search_;
  unsigned failed_rechecks_ = 0;
  std::optional<std::string> unrefuted_reason_;  // why a cheaper assignment may work, though it was passed over
};

// The request then stands for the first launch, and `launches` for all of them unless there is just that one.
Task with_all_launches(Task task) {
  frontend::Request& request = task.request;
  if (task.launches.empty()) return task;
  if (request.grid || request.block)
    task.launches.insert(task.launches.begin(),
                         {request.grid.value_or(Dim3{}), request.block.value_or(Dim3{}), request.least_grid});
  request = launched(request, task.launches[0]);
  return task;
}

// By default a check asks less than PTX does, and would let `relax` take away what PTX asks for. So a program that
// verifies under --strict-async must still do so, and any other keeps its proxy fences.
void hold_to_strictest(Task& task, Context& context, double seconds_by_default, Outcome& outcome) {
  if (!outcome.code.is_asynchronous || task.request.strict_async) return;
  Task strict = task;
  strict.request.strict_async = true;
  const Budget budget(kStrictSeconds + kStrictSlowdown * seconds_by_default, std::nullopt, &context.budget);
  Context own{context.options, budget, {}};
  Checked checked;
  try {
    checked = check_as_written(strict, own);
  } catch (const LimitReached&) {
    context.budget.check();
  }
  if (checked.result.verdict == Verdict::Verified) {
    task = std::move(strict);
    outcome.code = std::move(checked.programs.back());
    outcome.original = std::move(checked.result);
    outcome.notes.emplace_back("the program verifies under --strict-async, so nothing is weakened that this needs");
    return;
  }
  task.keeps_proxy_fences = true;
  outcome.warnings.emplace_back(
      "the program was not verified under --strict-async, so a weaker one may rest on more of what the default "
      "concedes");
}

}  // namespace

Outcome run(const Task& task, Context& context) {
  if (task.request.via_nvcc) throw InputError("edits are found in clang's unoptimised code; leave out --via nvcc");
  for (const std::string& file : task.request.files) {
    if (has_extension(file, {".ptx"})) throw InputError(file + " is PTX; only source can be patched");
  }
  Task whole = with_all_launches(task);
  // These two are always checked, or a barrier at which threads wait for ever would pass for a repair.
  context.options.kinds.add(FindingKind::BarrierDivergence);
  context.options.kinds.add(FindingKind::Hang);
  const auto start = std::chrono::steady_clock::now();
  Checked checked = check_as_written(whole, context);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  Outcome outcome{.reason = checked.result.reason, .code = checked.programs.back(), .original = checked.result};
  const Verdict verdict = checked.result.verdict;
  if (verdict == Verdict::Error) outcome.status = Status::Error;
  if (verdict == Verdict::Error || verdict == Verdict::Inconclusive) return outcome;
  if (whole.goal == Goal::Relax && verdict == Verdict::Violation) {
    outcome.status = Status::Violation;
    outcome.reason = "only a program that verifies can be relaxed, and this one has " +
                     describe(outcome.code.source, checked.result.findings[0]);
  } else if (whole.goal == Goal::Repair && verdict == Verdict::Verified) {
    outcome.status = Status::Verified;
    outcome.optimal = true;
    outcome.reason = "there is nothing to repair";
    outcome.warnings = launch_warnings(checked.programs, {}, context);
  } else {
    try {
      if (whole.goal == Goal::Relax) hold_to_strictest(whole, context, taken.count(), outcome);
      PatchSynthesis(whole, context, outcome).run();
    } catch (const LimitReached& limit) {
      outcome.status = Status::Inconclusive;
      outcome.reason = limit.what();
    }
  }
  return outcome;
}

}  // namespace gpubmc::repair

#include "solver/smt/deepening.hpp"

#include <algorithm>
#include <utility>

#include "encoder/program/print.hpp"
#include "encoder/queries/final_states.hpp"
#include "encoder/queries/polling_lanes.hpp"
#include "encoder/queries/races.hpp"
#include "encoder/reduce/pipeline.hpp"
#include "encoder/unroll/unroll.hpp"

namespace gpubmc::smt {
namespace {

using encoder::Goal;
using encoder::Program;
using encoder::Stop;
using encoder::Term;

constexpr uint64_t kProbeEvents = 1'000'000;
// Once the verdict is known, loops are deepened only this far in search of more findings.
constexpr uint64_t kBoundAfterFirstFinding = 4;
// The other reductions can still apply while queries are encoded, so a limit may cut them short.
constexpr std::array kDoneBeforeEncoding{Reduction::Slice, Reduction::Phases, Reduction::Symmetry, Reduction::Counters};

template <class Predicate>
std::optional<std::vector<const Stop*>> reached_stops(Queries& queries, const std::string& what, Predicate wanted) {
  std::vector<const Stop*> stops;
  std::vector<Term> guards;
  for (const Stop& stop : queries.relations().program.stops) {
    if (!wanted(stop)) continue;
    stops.push_back(&stop);
    guards.push_back(stop.guard);
  }
  std::optional<ReplayedModel> answer = queries.reach(guards, what);
  if (!answer) return std::nullopt;
  std::erase_if(stops, [&](const Stop* stop) { return !answer->candidate.model.holds(stop->guard); });
  return stops;
}

}  // namespace

void Deepening::want_final_states(const std::vector<Observed>& observed) {
  wants_final_states_ = true;
  for (const Observed& bytes : observed)
    refinements_.contended[bytes.object].add({bytes.offset, bytes.offset + bytes.size - 1});
}

void Deepening::run(const Finish& finish) {
  refinements_.stops_at_first_conflict = context_.options.uses(Reduction::Probe);
  try {
    for (;;) {
      try {
        if (!round(finish)) return;
      } catch (const TooCoarse& failure) {
        // One schedule gives a wait only the edges that every schedule has, and a peek either result.
        if (code_.is_asynchronous && context_.options.uses(Reduction::Pipelines) && !refinements_.declined_pipelines) {
          refinements_.declined_pipelines = "it was too coarse: " + std::string(failure.what());
          continue;
        }
        if (!context_.options.uses(Reduction::Footprints)) throw;
        if (!had_silent_updates_ || std::exchange(keeps_silent_updates_, true))
          context_.options.disable(Reduction::Footprints);
        too_coarse_ = failure.what();
        ++context_.stats.counts["coarse rounds"];
      }
    }
  } catch (const LimitReached& limit) {
    evidence.gap = limit.what();
    if (deepened_ && deepened_->bound != encoder::kStepBound && !context_.options.unroll) {
      evidence.gap = code_.source.where(deepened_->site) + ": the bound here had been deepened to " +
                     std::to_string(bounds_[deepened_->bound]) + " when " + *evidence.gap;
    }
  } catch (const std::bad_alloc&) {
    evidence.gap = "memory ran out; check a smaller launch";
  } catch (const InputError& refusal) {
    evidence.error = refusal.what();
  }
}

bool Deepening::is_decided() const {
  if (evidence.findings.empty()) return false;
  return !context_.options.all_findings ||
         (!shortcut_.all_possible.empty() && std::ranges::includes(keys_, shortcut_.all_possible));
}

// Says whether another round is needed.
bool Deepening::round(const Finish& finish) {
  evidence.gap.reset();
  context_.reset_reduction_stats();
  if (too_coarse_) {
    context_.stats.reductions[std::string(name(Reduction::Footprints))].is_on = true;
    context_.declined(Reduction::Footprints, "it was too coarse: " + *too_coarse_);
  }
  const std::optional<Program> program = unroll();
  if (!program) return false;
  for (const Reduction reduction : kDoneBeforeEncoding) context_.close_reduction_stats(reduction);
  context_.budget.progress().begin(Progress::Phase::Solving);
  Queries queries(code_, *program, context_, registry_);
  const encoder::OrderedAccesses ordered(queries.relations());
  encoder::AgentOrder agents(queries.relations());
  const FindingKinds& kinds = context_.options.kinds;
  if (kinds.has(FindingKind::DataRace) || kinds.has(FindingKind::ScopeRace)) {
    encoder::Races races(queries.relations(), ordered, agents);
    while (!is_decided()) {
      std::vector<Goal> batch = races.next_batch(
          [&](SiteId one, SiteId other) { return is_known({.kind = FindingKind::DataRace, .sites = {one, other}}); });
      if (batch.empty()) break;
      look_for(queries, std::move(batch));
    }
  }
  if (kinds.has(FindingKind::DataRace) && !is_decided()) look_for(queries, stale_loads(queries.relations()));
  for (const FindingKind kind : kFindingKinds) {
    if (!is_race(kind) && kinds.has(kind) && !is_decided()) look_for(queries, goals_of(queries.relations(), kind));
  }
  if (kinds.has(FindingKind::InvalidAccess) && !is_decided()) look_for(queries, agents.lapses());
  if (!is_decided()) {
    evidence.concessions = possible_concessions(*program);
    look_for_unsupported(queries);
    if (deepen(queries)) return true;
    deepened_.reset();
    if (!evidence.error && !evidence.gap) look_for_undecided(queries);
    if (!evidence.error) finish(queries);
  }
  for (const ReductionInfo& info : kReductions) context_.close_reduction_stats(info.reduction);
  return false;
}

// No program if the probe has decided.
std::optional<Program> Deepening::unroll() {
  while (!is_decided()) {
    if (shortcut_.needs_pipelines && refinements_.declined_pipelines)
      throw LimitReached(*refinements_.declined_pipelines);
    if (shortcut_.attempt != nullptr && refinements_.has_contended_atomic)
      shortcut_.attempt->start(registry_, refinements_);
    std::optional<Program> program;
    {
      const PhaseTimer timer(context_.stats, "unroll");
      program = encoder::unroll(code_, context_, *registry_, refinements_);
      if (program) leave_out_reductions(*program);
      if (program) encoder::reduce(*program, context_, keeps_silent_updates_);
    }
    ++context_.stats.counts["unrollings"];
    if (!program) {
      probe();
      continue;
    }
    had_silent_updates_ = std::ranges::any_of(program->nodes, &encoder::Node::is_silent);
    record(*program);
    return program;
  }
  return std::nullopt;
}

// These reason about threads that are alike but for their blocks, or about ordinary accesses in program order.
void Deepening::leave_out_reductions(const Program& program) {
  const auto leave_out = [&](Reduction reduction, const char* why) {
    if (context_.options.uses(reduction)) context_.declined(reduction, why);
    context_.options.disable(reduction);
  };
  if (code_.is_asynchronous || program.has_clusters)
    leave_out(Reduction::Symmetry, "the program has agents, split barriers or clusters");
  if (!program.has_asynchronous_nodes()) return;
  for (const Reduction reduction : {Reduction::Counters, Reduction::Values, Reduction::Locks, Reduction::Subsumption})
    leave_out(reduction, "agents or split barriers are left to the solver");
}

void Deepening::record(const Program& program) {
  auto& counts = context_.stats.counts;
  counts["events"] = program.accesses;
  counts["reduced events"] = std::ranges::count(program.nodes, encoder::Node::Kind::Access, &encoder::Node::kind);
  if (!program.derived.symmetry_orders.empty()) counts["symmetric groups"] = program.derived.symmetry_orders.size();
  if (!program.derived.counters.empty()) counts["counters"] = program.derived.counters.size();
  if (!program.derived.forced_coherence.empty()) counts["successions"] = program.derived.forced_coherence.size();
  if (context_.options.program_dump != nullptr) print(program, *context_.options.program_dump);
}

// The reduction `probe`. Two threads that the unroller saw conflict usually race in the plainest of schedules, so that
// one is run before anything is encoded. It has no side condition: it reports only what replay finds, and proves
// nothing.
void Deepening::probe() {
  if (refinements_.suspects.empty() || !std::exchange(refinements_.stops_at_first_conflict, false)) return;
  const PhaseTimer timer(context_.stats, "replay");
  const Witness witness{.registry = registry_, .focus = refinements_.suspects, .max_events = kProbeEvents};
  const std::vector<Finding> found = replay(code_, context_.options, context_.budget, witness).findings;
  context_.applied(Reduction::Probe, "findings in one concrete run", found.size());
  if (found.empty()) context_.declined(Reduction::Probe, "one concrete run of two conflicting threads had no finding");
  keep(found);
}

void Deepening::keep(const std::vector<Finding>& found) {
  for (const Finding& finding : found) {
    if (keys_.insert(finding_key(code_.source, finding)).second) evidence.findings.push_back(finding);
  }
}

bool Deepening::is_known(const Goal& goal) const {
  if (std::ranges::find(evidence.findings, goal.kind, &Finding::kind) == evidence.findings.end()) return false;
  return wants_final_states_ || keys_.contains(finding_key(code_.source, goal.kind, goal.sites[0], goal.sites[1]));
}

// In replay a load that races with an agent's write may read it, and so put it before the block's exit.
bool Deepening::may_be_hidden_by_race(const Goal& goal, const std::vector<Finding>& found) const {
  return code_.is_asynchronous && goal.kind == FindingKind::InvalidAccess && goal.sites[0] == goal.sites[1] &&
         (!context_.options.kinds.has(FindingKind::DataRace) ||
          std::ranges::find(found, FindingKind::DataRace, &Finding::kind) != found.end());
}

void Deepening::look_for(Queries& queries, std::vector<Goal> goals) {
  while (!is_decided()) {
    std::erase_if(goals, [&](const Goal& goal) { return is_known(goal); });
    std::optional<ReplayedModel> answer = queries.witness(goals);
    if (!answer) return;
    const std::vector<Finding>& found = answer->replay.findings;
    keep(found);
    if (is_decided()) return;
    const auto is_met = [&](const Goal& goal) { return answer->candidate.model.holds(goal.holds); };
    const Goal claimed = *std::ranges::find_if(goals, is_met);
    const std::string claim = code_.source.where(claimed.sites[0]) + ": a possible " + std::string(name(claimed.kind));
    // A finding at other sites does not confirm the claim: a list that lacked it would pass for whole.
    if (!is_known(claimed)) {
      if (answer->is_approximate) {
        evidence.gap =
            claim +
            " rests on floating-point results, which are not computed for unknown operands; give the inputs with --arg";
      } else if (answer->is_cut_short) {
        evidence.gap = claim + " lies in an execution that could not be replayed to its end; check a smaller launch";
      } else if (std::ranges::find(found, claimed.kind, &Finding::kind) != found.end()) {
        evidence.gap = claim + " could not be told from another finding in its execution";
      } else if (may_be_hidden_by_race(claimed, found)) {
        evidence.gap = claim + " depends on what a racing load reads";
      } else {
        throw TooCoarse(claim + " is not there on replay");
      }
    }
    std::erase_if(goals, [&](const Goal& goal) { return goal.kind == claimed.kind && goal.sites == claimed.sites; });
  }
}

void Deepening::look_for_unsupported(Queries& queries) {
  if (evidence.error) return;
  const auto reached = reached_stops(queries, "an unsupported construct",
                                     [](const Stop& stop) { return stop.ending == Ending::Unsupported; });
  if (reached)
    evidence.error =
        code_.source.where((*reached)[0]->site) + ": " + std::string((*reached)[0]->message) + " is not supported";
}

void Deepening::look_for_undecided(Queries& queries) {
  const auto is_mbarrier = [](const encoder::Node& node) {
    return node.kind == encoder::Node::Kind::Access && node.space == Space::Shared &&
           node.instruction->access.barrier_use == BarrierUse::Init;
  };
  const Program& program = queries.relations().program;
  if (const auto barrier = std::ranges::find_if(program.nodes, is_mbarrier);
      code_.is_strict && context_.options.kinds.has(FindingKind::InvalidAccess) && barrier != program.nodes.end()) {
    evidence.gap =
        code_.source.where(barrier->instruction->site) +
        ": the SMT engine checks the strict rules on an mbarrier's life only in a pipeline; use --engine dpor";
    return;
  }
  if (const auto reached = reached_stops(queries, "a point beyond which nothing is known",
                                         [](const Stop& stop) { return stop.ending == Ending::Undecided; })) {
    evidence.gap = code_.source.where(reached->front()->site) + ": " + std::string(reached->front()->message);
    return;
  }
  const PollingLoops loops(code_);
  const std::vector<encoder::WaitForLane> waits = waits_for_lanes(queries.relations(), loops);
  std::vector<Term> conditions(waits.size());
  std::ranges::transform(waits, conditions.begin(), &encoder::WaitForLane::holds);
  if (std::optional<ReplayedModel> answer = queries.reach(conditions, "a lane that waits for another of its warp")) {
    const auto met =
        std::ranges::find_if(waits, [&](const auto& wait) { return answer->candidate.model.holds(wait.holds); });
    evidence.gap = loops.explain(*met->write, *met->poll);
  }
}

// Says whether a bound was raised. If none can be and one is reached, that is the gap.
bool Deepening::deepen(Queries& queries) {
  const bool is_settled = evidence.error || (!evidence.findings.empty() && !wants_final_states_);
  std::set<encoder::BoundId> raised;
  const auto may_rise = [&](const Stop& stop) {
    if (stop.ending != Ending::Bound || !bounds_.can_deepen(stop.bound) || raised.contains(stop.bound)) return false;
    return !is_settled || context_.options.unroll || bounds_[stop.bound] < kBoundAfterFirstFinding;
  };
  while (const auto reached = reached_stops(queries, "a bound that can be raised", may_rise)) {
    for (const Stop* stop : *reached) raised.insert(stop->bound);
    deepened_ = *reached->front();
  }
  for (const encoder::BoundId bound : raised) {
    bounds_.deepen(bound);
    if (bound != encoder::kStepBound) context_.budget.progress().bound = bounds_[bound];
  }
  if (!raised.empty()) return true;
  if (const auto reached =
          reached_stops(queries, "a bound", [](const Stop& stop) { return stop.ending == Ending::Bound; }))
    evidence.gap = explain_bound(*reached->front());
  return false;
}

std::string Deepening::explain_bound(const Stop& stop) const {
  const std::string where = code_.source.where(stop.site);
  const std::string bound = std::to_string(bounds_[stop.bound]);
  if (stop.bound == encoder::kStepBound)
    return where + ": a thread runs on beyond the limit of " + bound + " steps; check a smaller input";
  if (stop.bound == encoder::kDepthBound) return where + ": calls are nested too deeply here; check a smaller input";
  if (index(stop.bound) >= code_.loops.size())
    return where + ": this recursion can go on beyond its bound of " + bound + " calls; raise --unroll";
  return where + ": this loop can go on beyond its bound of " + bound + " iterations; raise --unroll";
}

}  // namespace gpubmc::smt

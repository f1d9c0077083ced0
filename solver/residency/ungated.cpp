#include "solver/residency/ungated.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/model/axioms.hpp"
#include "core/model/final_states.hpp"
#include "core/model/residency.hpp"

namespace gpubmc::residency {
namespace {

class Ungated {
 public:
  Ungated(const Code& code, const Options& options, const Execution& gated)
      : code_(code), options_(options), gated_(gated), ids_(gated.events.size(), kNone<EventId>) {
    copy_events();
    copy_threads();
    for (SyncPoint& point : execution_->sync_points) {
      renumber(point.before);
      renumber(point.outlasted);
    }
    axioms_.emplace(*execution_);
    is_consistent_ = !axioms_->first_violated(options.model);
  }

  std::vector<Finding> findings_for(Finding finding) const {
    std::vector<Finding> findings;
    if (!is_consistent_) return findings;
    if (!finding.events.empty()) {
      renumber(finding.events);
      const bool holds =
          finding.events.size() == 2 &&
          (!is_race(finding.kind) || axioms_->race(finding.events[0], finding.events[1]) == finding.kind);
      if (holds) findings.push_back(std::move(finding));
    } else {
      findings = final_state_findings(code_, options_, *execution_);
      if (findings.empty()) findings = hang_like(finding);
    }
    for (Finding& found : findings) found.execution = execution_;
    return findings;
  }

 private:
  enum class Stage : uint8_t { AtGate, Running, Left };
  struct Passage {
    Stage stage = Stage::AtGate;
    EventId start = kNone<EventId>;  // in the gated execution
    EventId end = kNone<EventId>;
  };

  bool is_added(SiteId site) const { return site != kNone<SiteId> && index(site) >= code_.source.sites.size(); }

  void renumber(std::vector<EventId>& events) const {
    for (EventId& event : events) event = ids_[index(event)];
    std::erase(events, kNone<EventId>);
  }

  EventId add(Event event) {
    const auto id = make_id<EventId>(execution_->events.size());
    for (unsigned at = 0; event.kind == EventKind::Read && at < event.size; ++at) {
      if (event.sources[at] != kInitialValue) event.sources[at] = ids_[index(event.sources[at])];
    }
    execution_->events.push_back(event);
    ThreadState& state = execution_->threads.try_emplace(event.thread, gated_.threads.at(event.thread)).first->second;
    if (event.kind == EventKind::Start) state.first_event = id;
    return state.last_event = id;
  }

  // At the call of the gate's exit, which has the site of the thread's own end.
  EventId add_end(const Event& first_of_exit) {
    const StackFrame& frame = gated_.stacks[index(first_of_exit.stack)];
    const EventId end = add({.kind = EventKind::End,
                             .thread = first_of_exit.thread,
                             .place = first_of_exit.place,
                             .site = frame.call,
                             .stack = frame.caller});
    ThreadState& state = execution_->threads.at(first_of_exit.thread);
    state = {Ending::Exited, state.grid, state.place, frame.call, frame.caller, end, state.first_event};
    return end;
  }

  void copy_events() {
    std::unordered_map<ThreadId, Passage> passages;
    for (size_t at = 0; at < gated_.events.size(); ++at) {
      const Event& event = gated_.events[at];
      const Grid& grid = gated_.grid_of(event.thread);
      if (grid.blocks.volume() <= options_.resident) {
        ids_[at] = add(event);
        continue;
      }
      Passage& passage = passages[event.thread];
      if (event.kind == EventKind::Start) passage.start = make_id<EventId>(at);
      if (passage.stage == Stage::AtGate && event.kind == EventKind::Depart) {
        passage.stage = Stage::Running;
        ids_[index(passage.start)] = add(gated_[passage.start]);
      } else if (passage.stage == Stage::Running && is_added(event.site)) {
        passage.stage = Stage::Left;
        passage.end = add_end(event);
      } else if (passage.stage == Stage::Running) {
        ids_[at] = add(event);
      } else if (event.kind == EventKind::End) {
        ids_[at] = passage.end;
      }
    }
  }

  void copy_threads() {
    for (auto& [thread, state] : execution_->threads) renumber(state.idle_events);
  }

  // A hang is named by where its first thread spins. Any of the program's own will do for one at the gate.
  std::vector<Finding> hang_like(const Finding& gated) const {
    std::vector<ThreadId> threads = stuck_in_places(code_, options_, *execution_);
    if (threads.empty()) return {};
    const auto named = std::ranges::find(threads, gated.threads[0]);
    if (named != threads.end() && execution_->threads.at(*named).ending == Ending::Spinning)
      std::iter_swap(threads.begin(), named);
    return {{.kind = FindingKind::Hang, .threads = std::move(threads)}};
  }

  const Code& code_;
  const Options& options_;
  const Execution& gated_;
  std::vector<EventId> ids_;  // by the gated event
  std::shared_ptr<Execution> execution_ =
      std::make_shared<Execution>(Execution{.sync_points = gated_.sync_points,
                                            .grids = gated_.grids,
                                            .objects = gated_.objects,
                                            .stacks = gated_.stacks,
                                            .iterations = gated_.iterations,
                                            .inputs = gated_.inputs,
                                            .is_asynchronous = gated_.is_asynchronous,
                                            .is_strict = gated_.is_strict});
  std::optional<Axioms> axioms_;
  bool is_consistent_ = false;
};

}  // namespace

std::vector<Finding> ungated(const Code& code, const Options& options, const std::vector<Finding>& findings) {
  std::vector<Finding> kept;
  std::set<FindingKey> seen;
  const Execution* current = nullptr;
  std::optional<Ungated> execution;
  for (const Finding& gated : findings) {
    if (std::exchange(current, gated.execution.get()) != gated.execution.get())
      execution.emplace(code, options, *current);
    for (Finding& finding : execution->findings_for(gated)) {
      if (options.kinds.has(finding.kind) && fits_in(options.resident.value_or(UINT32_MAX), finding) &&
          (kept.empty() || options.all_findings) && seen.insert(finding_key(code.source, finding)).second)
        kept.push_back(std::move(finding));
    }
  }
  return kept;
}

}  // namespace gpubmc::residency

#include "solver/summary/prove/witnesses.hpp"

namespace gpubmc::summary {
namespace {

constexpr uint64_t kInstructionsPerEvent = 8;
constexpr uint64_t kEventsPerIteration = 8;
// Of a whole run, when no excerpt can take its place.
constexpr uint64_t kLastResort = 1'500'000;

Witness::Leap concrete(const Leap& leap, Point& point) {
  Witness::Leap result;
  for (const auto& [reg, value] : leap.registers)
    result.registers.emplace_back(reg, static_cast<uint64_t>(point[value]));
  for (const auto& [object, offset, size, value] : leap.cells)
    result.cells.push_back({object, offset, size, static_cast<uint64_t>(point[value]) & mask_of(8 * size)});
  return result;
}

}  // namespace

// Early iterations make a short replay, and small inputs and indices a plain report.
Point Witnesses::smallest(Conjunction conditions, Point point) {
  std::vector<AtomId> leaves;
  for (const auto& [id, value] : std::map(point.values())) {
    const Atom::Kind kind = algebra_[id].kind;
    // The sizes in products stay as they are, which keeps the questions linear.
    for (const Form factor : kind == Atom::Kind::Product ? algebra_[id].arguments : std::vector<Form>{}) {
      if ((algebra_.marks(factor) & kCoordinates) == 0) conditions.push_back(algebra_.equal(factor, {point[factor]}));
    }
    if (kind == Atom::Kind::Coordinate || kind == Atom::Kind::Input || kind == Atom::Kind::Contents)
      leaves.push_back(id);
  }
  std::ranges::stable_partition(
      leaves, [&](AtomId id) { return (algebra_[id].marks & kCoordinates) >= Marks{1} << kFirstCounter; });
  for (const AtomId id : leaves) {
    const Int origin = algebra_[id].range.nearest_to_zero();
    const Form distance = algebra_.of(id) - origin;
    const auto within = [&](Int most) {
      return algebra_.both(algebra_.at_most(distance, {most}), algebra_.at_most({-most}, distance));
    };
    for (Int most = 0; 2 * most < magnitude(point[distance]); most = 16 * most + 1) {
      Conjunction tighter = conditions;
      tighter.push_back(within(most));
      if (Decision found = decider_.decide(tighter, Decider::Effort::Small); found.point)
        point = std::move(*found.point);
    }
    conditions.push_back(within(magnitude(point[distance])));
  }
  return point;
}

Witness Witnesses::witness_at(const Question& question, Point& point) {
  Witness witness{.registry = registry_, .excerpt = Witness::Excerpt{}};
  for (const auto& [moment, input, width] : summary_.inputs)
    witness.unknowns[moment] = static_cast<uint64_t>(point[input]) & mask_of(width);
  for (const auto& [id, value] : std::map(point.values())) {
    const Atom& atom = algebra_[id];
    if (atom.kind != Atom::Kind::Contents || atom.arguments[1] != Form{}) continue;
    const auto offset = static_cast<uint64_t>(point[atom.arguments[0]]);
    for (unsigned byte = 0; byte < (atom.name & 0xff); ++byte)
      witness.contents[{make_id<ObjectId>(atom.name >> 8), static_cast<int64_t>(offset + byte)}] =
          static_cast<uint8_t>(value >> 8 * byte);
  }
  if (question.launch == nullptr) return witness;
  const Launch& launch = *question.launch;
  witness.excerpt->launch = launch.moment;
  Selection& selection = witness.excerpt->selection;
  for (size_t at = 0; at < 2; ++at) {
    const Suspect& suspect = question.threads[std::min(at, question.threads.size() - 1)];
    Int number = 0;
    for (unsigned axis = 3; axis-- > 0;) number = number * point[launch.blocks[axis]] + point[suspect.block[axis]];
    selection.blocks[at] = static_cast<uint64_t>(number);
    selection.ranks[at] = static_cast<uint32_t>(point[suspect.rank]);
  }
  selection.count = selection.blocks[0] == selection.blocks[1] ? 1 : 2;
  return witness;
}

// To the iteration of the finding if it lies in the loop, and else to the last. The point is left at those round it.
void Witnesses::add_leaps_of_host(Witness::Excerpt& excerpt, const Question& question, Point& point) {
  Point moving = point;
  for (const Leap& leap : summary_.leaps) {
    const bool has_finding = std::ranges::find(question.host_loops, leap.level) != question.host_loops.end();
    moving.move(leap.level.counter, has_finding ? point[leap.level.counter] : moving[leap.last]);
    excerpt.leaps[leap.moment.thread][leap.moment.instance] = concrete(leap, moving);
  }
}

// How far the threads of one of the blocks may leap: not past the first of their steps. So no barrier between two steps
// is left out. None if one of the steps comes before the loop.
std::optional<Int> Witnesses::target_of(const Leap& leap, const Question& question, const Selection& selection,
                                        size_t block, Point& point) {
  Int target = algebra_.range(leap.level.counter).high;
  for (size_t at = 0; at < question.threads.size(); ++at) {
    const Suspect& suspect = question.threads[at];
    if (selection.blocks[at] != selection.blocks[block]) continue;
    if (suspect.position < leap.level.loop) return std::nullopt;
    if (!suspect.nest.empty() && suspect.nest[0].loop == leap.level.loop)
      target = std::min(target, point[suspect.nest[0].counter]);
  }
  return target;
}

// Gives the most iterations that a thread leaps over.
Int Witnesses::add_leaps_of_kernel(Witness::Excerpt& excerpt, const Question& question, Point point) {
  const Launch& launch = *question.launch;
  Grid grid = launch.grid;
  grid.selection = excerpt.selection;
  for (unsigned axis = 0; axis < 3; ++axis)
    grid.blocks.extent[axis] = static_cast<uint32_t>(point[launch.blocks[axis]]);
  grid.first = registry_->first_thread(launch.moment, grid.size());
  Int most = 0;
  for (uint32_t number = 0; number < grid.size(); ++number) {
    const auto thread = make_id<ThreadId>(index(grid.first) + number);
    if (!grid.runs(thread)) continue;
    Point own = point;
    for (unsigned axis = 0; axis < 3; ++axis) {
      own.move(launch.thread_index[axis], grid.position(thread, Position::ThreadIndex, axis));
      own.move(launch.block_index[axis], grid.position(thread, Position::BlockIndex, axis));
    }
    for (const Leap& leap : launch.leaps) {
      const auto is_data = [&](Form value) { return (algebra_.marks(value) & kData) != 0; };
      const std::optional<Int> target =
          target_of(leap, question, excerpt.selection, number / grid.threads.volume(), point);
      if (!target || is_data(leap.last) ||
          std::ranges::any_of(leap.registers, is_data, &std::pair<Operand, Form>::second))
        continue;
      const Int iteration = std::min(*target, own[leap.last]);
      own.move(leap.level.counter, iteration);
      excerpt.leaps[thread][leap.moment.instance] = concrete(leap, own);
      most = std::max(most, iteration);
    }
  }
  return most;
}

bool Witnesses::is_exact(const Question& question) const {
  const auto is_followed = [&](Condition condition) { return (algebra_.marks(condition) & kApproximate) == 0; };
  // A pipeline's barriers are asked about before its block is proved.
  if (question.kind == FindingKind::BarrierDivergence && question.launch != nullptr && question.launch->pipeline)
    return false;
  return std::ranges::all_of(question.conditions, is_followed) &&
         (question.launch == nullptr ||
          (std::ranges::all_of(question.launch->barriers, is_followed, &Barrier::guard) &&
           (question.kind != FindingKind::BarrierDivergence ||
            std::ranges::all_of(question.launch->doubts, [](const Doubt& doubt) { return doubt.kind.has_value(); }))));
}

// In an excerpt, any other finding may come of the values that were left out.
bool Witnesses::is_as_claimed(const Question& question, const Finding& finding) const {
  if (!is_race(finding.kind) || !is_race(*question.kind)) {
    if (finding.kind != question.kind) return false;
    const Execution& execution = *finding.execution;
    const SiteId site =
        finding.events.empty() ? execution.threads.at(finding.threads[0]).site : execution[finding.events[0]].site;
    if (question.launch != nullptr && question.launch->pipeline) {
      // An excerpt leaves its barriers in no real state.
      if (!finding.events.empty()) return false;
      const ThreadState& thread = execution.threads.at(finding.threads[0]);
      if (thread.fault == Fault::Misuse || thread.attempt.space == Space::Shared) return false;
    }
    return site == question.sites[0];
  }
  return std::ranges::all_of(finding.events, [&](EventId id) {
    const Event& event = (*finding.execution)[id];
    // The order that a pipeline's barriers give is lost in an excerpt, but none leads from one block to another.
    const auto block = [&](size_t at) { return (*finding.execution)[finding.events[at]].place.block; };
    if (question.launch->pipeline && block(0) == block(1)) return false;
    const auto is_followed = [&](const Access& access) {
      return access.instruction->site != event.site ||
             ((algebra_.marks(access.guard) | algebra_.marks(access.offset) |
               algebra_.marks(access.value.value_or(Form{})) | algebra_.marks(access.group.value_or(Form{}))) &
              kApproximate) == 0;
    };
    return finding.execution->grid_of(event.thread).on_device &&
           std::ranges::all_of(question.launch->accesses, is_followed);
  });
}

Confirmed Witnesses::confirm(const Question& question, Point point, bool is_rest_proved) {
  const bool has_excerpt = is_rest_proved && question.kind && is_exact(question);
  const uint64_t events = has_excerpt ? context_.options.thresholds.events_in_whole_replay : kLastResort;
  const bool is_near_start = question.work_before <= static_cast<double>(events * kInstructionsPerEvent);
  if (!has_excerpt && !is_near_start) return {};
  point = smallest(question.conditions, std::move(point));
  const PhaseTimer timer(context_.stats, "replay");
  Witness whole = witness_at(question, point);
  Witness part = whole;
  Int iterations_before = 0;  // in all threads of the block
  if (has_excerpt) {
    part.excerpt->skips_launches = true;
    add_leaps_of_host(*part.excerpt, question, point);
  }
  if (has_excerpt && question.launch != nullptr) {
    // Whether a barrier diverges depends on what all its members do, and order may pass through any member of one that
    // lacks some threads of its block or warp.
    const auto orders_warp = [&](const Barrier& barrier) {
      const bool has_all_lanes = barrier.mask.is_constant() &&
                                 (~static_cast<uint64_t>(barrier.mask.constant) & mask_of(code_.warp_size)) == 0 &&
                                 (algebra_.marks(barrier.guard) & kOfThread) == 0;
      return barrier.instruction->access.spaces != Spaces::None &&
             barrier.instruction->participants == Participants::Warp && !has_all_lanes;
    };
    const bool needs_warps =
        question.launch->follows_shuffles || std::ranges::any_of(question.launch->barriers, orders_warp);
    if (question.kind != FindingKind::BarrierDivergence && !context_.options.allow_early_exit)
      part.excerpt->selection.unit = needs_warps ? code_.warp_size : 1;
    iterations_before = add_leaps_of_kernel(*part.excerpt, question, point) * question.launch->grid.threads.volume();
  }
  if (is_near_start && iterations_before * kEventsPerIteration <= events) {
    whole.max_events = events;
    Replay run = replay(code_, context_.options, context_.budget, whole);
    const bool is_cut = run.execution->events.size() >= events ||
                        std::ranges::any_of(run.execution->threads,
                                            [](const auto& thread) { return thread.second.ending == Ending::Running; });
    if (!run.findings.empty() || !has_excerpt || !is_cut) return {std::move(run.findings)};
  }
  const auto run = [&] {
    std::vector<Finding> found = replay(code_, context_.options, context_.budget, part).findings;
    std::erase_if(found, [&](const Finding& finding) { return !is_as_claimed(question, finding); });
    return found;
  };
  std::vector<Finding> found = run();
  // Once the warps have confirmed it, the two threads tell it more briefly.
  if (found.size() == 1 && is_race(found[0].kind) && !question.launch->follows_shuffles &&
      std::exchange(part.excerpt->selection.unit, 1) > 1) {
    std::vector<Finding> brief = run();
    if (brief.size() == 1 && finding_key(code_.source, brief[0]) == finding_key(code_.source, found[0]))
      found = std::move(brief);
  }
  return {std::move(found), true};
}

}  // namespace gpubmc::summary

#include "solver/summary/prove/witnesses.hpp"

namespace gpubmc::summary {
namespace {

constexpr uint64_t kInstructionsPerEvent = 8;
// How much longer a whole run may be when no excerpt can take its place.
constexpr uint64_t kLastResort = 16;

}  // namespace

// Early iterations make a short replay, and small inputs and indices a plain report.
Point Witnesses::smallest(Conjunction conditions, Point point) {
  std::vector<AtomId> leaves;
  for (const auto& [id, value] : point.values()) {
    const Atom::Kind kind = algebra_[id].kind;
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

// To the iteration of the finding if it lies in the loop, and else to the last.
void Witnesses::add_leaps(Witness::Excerpt& excerpt, const Question& question, Point point) {
  Point at_finding = point;
  for (const Leap& leap : summary_.leaps) {
    const bool has_finding = std::ranges::find(question.host_loops, leap.level) != question.host_loops.end();
    point.move(leap.level.counter, has_finding ? at_finding[leap.level.counter] : point[leap.last]);
    Witness::Leap& concrete = excerpt.leaps[leap.moment.thread][leap.moment.instance];
    for (const auto& [reg, value] : leap.registers)
      concrete.registers.emplace_back(reg, static_cast<uint64_t>(point[value]));
    for (const auto& [object, offset, size, value] : leap.cells)
      concrete.cells.push_back({object, offset, size, static_cast<uint64_t>(point[value]) & mask_of(8 * size)});
  }
}

bool Witnesses::is_exact(const Question& question) const {
  const auto is_followed = [&](Condition condition) { return (algebra_.marks(condition) & kApproximate) == 0; };
  return std::ranges::all_of(question.conditions, is_followed) &&
         (question.launch == nullptr || std::ranges::all_of(question.launch->barriers, is_followed, &Barrier::guard));
}

// In an excerpt, any other finding may come of the values that were left out.
bool Witnesses::is_as_claimed(const Question& question, const Finding& finding) const {
  if (!is_race(finding.kind) || !is_race(*question.kind)) {
    if (finding.kind != question.kind) return false;
    const Execution& execution = *finding.execution;
    const SiteId site =
        finding.events.empty() ? execution.threads.at(finding.threads[0]).site : execution[finding.events[0]].site;
    return site == question.sites[0] || finding.kind == FindingKind::BarrierDivergence;
  }
  return std::ranges::all_of(finding.events, [&](EventId id) {
    const Event& event = (*finding.execution)[id];
    const auto is_followed = [&](const Access& access) {
      return access.instruction->site != event.site ||
             ((algebra_.marks(access.guard) | algebra_.marks(access.offset) | algebra_.marks(access.value)) &
              kApproximate) == 0;
    };
    return finding.execution->grid_of(event.thread).on_device &&
           std::ranges::all_of(question.launch->accesses, is_followed);
  });
}

Confirmed Witnesses::confirm(const Question& question, Point point, bool is_rest_proved) {
  const PhaseTimer timer(context_.stats, "replay");
  const bool has_excerpt = is_rest_proved && question.kind && is_exact(question);
  const uint64_t events = context_.options.thresholds.events_in_whole_replay * (has_excerpt ? 1 : kLastResort);
  const bool has_whole = question.work_before <= static_cast<double>(events * kInstructionsPerEvent);
  if (!has_excerpt && !has_whole) return {};
  point = smallest(question.conditions, std::move(point));
  Witness witness = witness_at(question, point);
  if (has_whole) {
    witness.max_events = events;
    std::vector<Finding> found = replay(code_, context_.options, context_.budget, witness).findings;
    if (!found.empty() || !has_excerpt) return {std::move(found)};
  }
  witness.max_events = Witness().max_events;
  witness.excerpt->skips_launches = true;
  witness.excerpt->selection.unit =
      question.launch != nullptr && question.launch->follows_shuffles ? code_.warp_size : 1;
  add_leaps(*witness.excerpt, question, point);
  std::vector<Finding> found = replay(code_, context_.options, context_.budget, witness).findings;
  std::erase_if(found, [&](const Finding& finding) { return !is_as_claimed(question, finding); });
  return {std::move(found), true};
}

}  // namespace gpubmc::summary

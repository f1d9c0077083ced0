#include "solver/protocol/search/futures.hpp"

#include <algorithm>

namespace gpubmc::protocol {

void Futures::add(Reaches& reaches, const Step& step) {
  std::map<std::tuple<ObjectId, bool, bool>, encoder::ByteRange> hulls;
  for (const Touch& touch : step.touches) hulls[{touch.object, touch.writes, touch.is_strong}].include(touch.bytes);
  for (const auto& [kind, bytes] : hulls) {
    const auto [object, writes, is_strong] = kind;
    reaches.push_back({object, bytes, step.chain, writes, is_strong,
                       step.can_change && step.node->is_atomic() ? step.role.field : 0});
  }
}

const Futures::Reaches& Futures::of(LocalId local) {
  const auto [entry, is_new] = by_local_.try_emplace(local);
  Reaches& reaches = entry->second;
  if (!is_new) return reaches;
  const ProcessClass& process = catalogue_.skeleton[catalogue_[local].of];
  Evaluator& values = catalogue_.evaluator_in(local);
  for (const Step& step : process.steps) {
    if (step.touches.empty() || catalogue_[local].has_passed(step) || values(step.guard).is(0)) continue;
    add(reaches, step);
    if (step.role.role != Role::Word || step.offsets.empty() || step.is_private) continue;
    if (const Evaluator::Result offset = values(step.offsets[0]); offset.is_ready() && offset.value.is_known())
      reaches.back().bytes =
          encoder::concrete_extent(static_cast<int64_t>(offset.value.bits), step.touches[0].size).range;
  }
  std::ranges::stable_sort(reaches, {}, &Reach::kind);
  return reaches;
}

template <class Matches>
std::vector<ClassId> Futures::classes_with(ObjectId object, Matches matches) {
  if (by_object_.empty()) {
    for (uint32_t id = 0; const ProcessClass& process : catalogue_.skeleton.classes) {
      Reaches reaches;
      for (const Step& step : process.steps) add(reaches, step);
      for (const Reach& reach : reaches) by_object_[reach.object].emplace_back(ClassId{id}, reach);
      ++id;
    }
  }
  std::vector<ClassId> classes;
  for (const auto& [id, reach] : by_object_[object]) {
    if ((classes.empty() || classes.back() != id) && matches(reach)) classes.push_back(id);
  }
  return classes;
}

template <class Matches>
void Futures::add_runners(std::vector<Runner>& runners, const State& state, const std::vector<ClassId>& classes,
                          ObjectId object, bool only_writes, Matches matches) {
  for (const ClassId id : classes) {
    for (const auto& group : std::ranges::equal_range(state.groups, id, {}, [](const auto& own) { return own->of; })) {
      const Reaches& reaches = of(group->local);
      const auto first = std::ranges::lower_bound(reaches, std::pair(object, only_writes), {}, &Reach::kind);
      for (const Reach& reach : std::ranges::subrange(first, reaches.end())) {
        if (reach.object != object) break;
        const Runner runner{static_cast<uint32_t>(&group - state.groups.data()), reach.chain};
        if ((runners.empty() || runners.back() != runner) && matches(reach)) runners.push_back(runner);
      }
    }
  }
}

std::vector<Runner> Futures::writers(const State& state, WordId word) {
  const Cell& cell = catalogue_[word];
  const encoder::ByteRange bytes = encoder::concrete_extent(cell.offset, cell.size).range;
  const auto changes = [&](const Reach& reach) {
    return (reach.changed_bits & cell.field) != 0 && reach.bytes.meets(bytes);
  };
  const auto [classes, is_new] = writing_classes_.try_emplace(word);
  if (is_new) classes->second = classes_with(cell.object, changes);
  std::vector<Runner> runners;
  add_runners(runners, state, classes->second, cell.object, true, changes);
  return runners;
}

std::vector<Runner> Futures::rivals(const State& state, FootprintId footprint) {
  const auto conflicts_with = [](const Reach& own) {
    return [own](const Reach& other) {
      return (own.writes || other.writes) && !(own.is_strong && other.is_strong) && own.bytes.meets(other.bytes);
    };
  };
  const auto [entry, is_new] = rival_classes_.try_emplace(footprint);
  if (is_new) {
    Reaches reaches;
    add(reaches, *catalogue_.footprints[footprint].step);
    for (const Reach& own : reaches) {
      const auto [classes, is_first] =
          conflicting_classes_.try_emplace({own.object, own.bytes.first, own.bytes.last, own.writes, own.is_strong});
      if (is_first) classes->second = classes_with(own.object, conflicts_with(own));
      entry->second.emplace_back(own, &classes->second);
    }
  }
  std::vector<Runner> runners;
  for (const auto& [own, classes] : entry->second)
    add_runners(runners, state, *classes, own.object, !own.writes, conflicts_with(own));
  return runners;
}

}  // namespace gpubmc::protocol

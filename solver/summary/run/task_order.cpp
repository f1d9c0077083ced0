#include "solver/summary/run/task_order.hpp"

namespace gpubmc::summary {
namespace {

constexpr size_t kMaxChains = 1024;
constexpr ptrdiff_t kUsesOfChain = 16;

uint32_t time_in(const Clock& clock, uint32_t chain) { return chain < clock.size() ? clock[chain] : 0; }

}  // namespace

void join(Clock& into, const Clock& other) {
  into.resize(std::max(into.size(), other.size()));
  for (size_t chain = 0; chain < other.size(); ++chain) into[chain] = std::max(into[chain], other[chain]);
}

void meet(Clock& into, const Clock& other) {
  for (uint32_t chain = 0; chain < into.size(); ++chain) into[chain] = std::min(into[chain], time_in(other, chain));
}

bool includes(const Clock& clock, const Clock& other) {
  Clock common = other;
  meet(common, clock);
  return common == other;
}

Clock TaskOrder::times_from(uint32_t chain) const {
  Clock times(chains_.size());
  for (; chain < chains_.size(); ++chain) times[chain] = chains_[chain].time;
  return times;
}

std::vector<TaskOrder::Usage> TaskOrder::usage_from(uint32_t chain) const {
  std::vector<Usage> found;
  for (const auto& [object, uses] : uses_) {
    for (const Use& use : uses) {
      if (use.chain >= chain) found.push_back({object, use.writes, use.bytes});
    }
  }
  return found;
}

void TaskOrder::begin(Turn& turn, const Clock& knows) {
  uint32_t chain = 0;
  while (chain < chains_.size() && (chains_[chain].is_taken || time_in(knows, chain) < chains_[chain].time)) ++chain;
  if (chain == kMaxChains) throw Declined("too many threads and launches run at once");
  if (chain == chains_.size()) chains_.emplace_back();
  chains_[chain] = {chains_[chain].time + 1, true};
  turn.chain = chain;
}

std::optional<SiteId> TaskOrder::touch(const Turn& turn, const Clock& knows, ObjectId object, Range bytes, bool writes,
                                       SiteId site) {
  const uint32_t chain = *turn.chain;
  const uint32_t now = chains_[chain].time;
  std::vector<Use>& uses = uses_[object];
  std::optional<SiteId> rival;
  for (const Use& use : uses) {
    if (use.chain != chain && use.time > time_in(knows, use.chain) && (use.writes || writes) && use.bytes.meets(bytes))
      rival = use.site;
  }
  // To count a use as later or wider than it was can only add conflicts.
  const auto is_alike = [&](const Use& use) { return use.chain == chain && use.writes == writes; };
  auto same = std::ranges::find_if(uses, [&](const Use& use) {
    return is_alike(use) && (bytes.contains(use.bytes) || (use.time == now && use.bytes.meets(bytes + Range{-1, 1})));
  });
  if (same == uses.end() && std::ranges::count_if(uses, is_alike) >= kUsesOfChain)
    same = std::ranges::find_if(uses, is_alike);
  if (same == uses.end()) {
    uses.push_back({chain, now, writes, site, bytes});
  } else {
    *same = {chain, now, writes, site, bytes.hull(same->bytes)};
  }
  return rival;
}

Clock TaskOrder::publish(const Turn& turn, Clock knows) {
  if (!turn.chain) return knows;
  knows.resize(std::max<size_t>(knows.size(), *turn.chain + 1));
  knows[*turn.chain] = chains_[*turn.chain].time++;
  return knows;
}

// After its last publish().
void TaskOrder::end(const Turn& turn) {
  if (turn.chain) chains_[*turn.chain] = {chains_[*turn.chain].time - 1, false};
}

}  // namespace gpubmc::summary

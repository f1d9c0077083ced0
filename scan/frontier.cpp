#include "scan/frontier.hpp"

namespace gpubmc::scan {
namespace {

// Enough for a loop that doubles a block's size.
constexpr unsigned kIterationsTried = 11;

}  // namespace

void Frontier::add(const Assignment& assignment, const std::shared_ptr<const Trace>& trace) {
  const std::vector<Branch>& branches = trace->branches;
  std::map<uint64_t, unsigned> arrivals;
  std::vector<unsigned> iteration;
  for (const Branch& branch : branches) {
    ways_.emplace(branch.site, branch.holds);
    iterations_.emplace(branch.site, iteration.emplace_back(arrivals[branch.site]++), branch.holds);
  }
  for (size_t at = 0; at < branches.size(); ++at) {
    const Branch& branch = branches[at];
    if (!branch.other_launches || branch.other_fails) continue;
    const bool is_new_way = ways_.emplace(branch.site, !branch.holds).second;
    const bool is_new_iteration = iterations_.emplace(branch.site, iteration[at], !branch.holds).second;
    if (!is_new_way && (!is_new_iteration || branch.is_entry || iteration[at] >= kIterationsTried)) continue;
    const Kind kind = !is_new_way ? Kind::Iteration : branch.is_entry ? Kind::Entry : Kind::Code;
    open_[static_cast<size_t>(kind)].push_back({kind, assignment, trace, at});
  }
}

std::optional<Frontier::Reversal> Frontier::take() {
  for (std::deque<Reversal>& open : open_) {
    if (open.empty()) continue;
    Reversal first = std::move(open.front());
    open.pop_front();
    return first;
  }
  return std::nullopt;
}

}  // namespace gpubmc::scan

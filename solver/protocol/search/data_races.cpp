#include "solver/protocol/search/data_races.hpp"

#include <map>

namespace gpubmc::protocol {
namespace {

// One for each site, object and kind of access.
std::vector<Touch> hulls_of(const Step& step) {
  std::map<std::tuple<SiteId, ObjectId, bool, bool, bool>, Touch> hulls;
  for (const Touch& touch : step.touches) {
    hulls.try_emplace({touch.site, touch.object, touch.writes, touch.is_atomic, touch.is_strong}, touch)
        .first->second.bytes.include(touch.bytes);
  }
  std::vector<Touch> found;
  found.reserve(hulls.size());
  for (const auto& [kind, hull] : hulls) found.push_back(hull);
  return found;
}

}  // namespace

bool DataRaces::tolerate(const Step& a, const Step& b) {
  const auto frees = [](const Step& step) { return step.node->kind == encoder::Node::Kind::Free; };
  if (found_ == nullptr || (a.role.role != Role::Data && b.role.role != Role::Data) || frees(a) || frees(b))
    return false;
  if (known_.contains({&a, &b})) return true;
  const std::vector<Touch> others = hulls_of(b);
  for (const Touch& own : hulls_of(a)) {
    for (const Touch& other : others) {
      if (own.object != other.object || !own.bytes.meets(other.bytes) || !(own.writes || other.writes) ||
          (own.is_strong && other.is_strong))
        continue;
      if (own.is_atomic && other.is_atomic) return false;
      found_->emplace(own.site, other.site);
    }
  }
  known_.emplace(&a, &b);
  return true;
}

}  // namespace gpubmc::protocol
